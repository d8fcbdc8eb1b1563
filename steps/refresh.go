package steps

func refreshSteps() []step { return nil }
