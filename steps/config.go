package steps

func configSteps() []step { return nil }
