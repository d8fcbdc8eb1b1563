package steps

func packageSteps() []step { return nil }
