package steps

import "github.com/skilltck/conformance/pkg/contract"

func loadingSteps() []step {
	return []step{
		{`the skills are loaded`, func(w *World) error {
			sources, err := w.sources()
			if err != nil {
				return err
			}
			result, err := ask(w, contract.Loader.Load, contract.LoadRequest{Dirs: sources.Dirs})
			w.setFound(result.Skills, result.Error)
			return err
		}},
	}
}
