package document

// Fragment renders Markdown as HTML that is safe inside another page. source gives the address of each image.
func Fragment(markdown string, source func(Image) string, images ...Image) string {
	return fragment(clean(markdown), images, source)
}
