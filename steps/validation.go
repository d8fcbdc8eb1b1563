package steps

func validationSteps() []step { return nil }
