package steps

func inventorySteps() []step { return nil }
