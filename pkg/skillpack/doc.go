// Package skillpack reads skill packages and classifies their resources.
package skillpack
