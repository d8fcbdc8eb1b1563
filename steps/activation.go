package steps

func activationSteps() []step { return nil }
