package document

import (
	"archive/zip"
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func packed(t testing.TB, name, content string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	_, _ = archive.Create("docProps/app.xml")
	part, err := archive.Create(name)
	require.NoError(t, err)
	_, _ = part.Write([]byte(content))
	require.NoError(t, archive.Close())
	return data.Bytes()
}

func page(content string) []byte {
	text, table := "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
	for i, object := range []string{
		"<< /Type /Catalog /Pages 2 0 R >>", "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources << /Font << /F << /Type /Font /BaseFont /Helvetica >> >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(content), content),
	} {
		table += fmt.Sprintf("%010d 00000 n \n", len(text))
		text += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(nil, "%s%strailer\n<< /Size 5 /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", text, table, len(text))
}

func TestTheTextOfEachKind(t *testing.T) {
	for _, c := range []struct {
		name string
		data []byte
		want string
	}{
		{"a.docx", packed(t, "word/document.xml", "<w:p><w:t>Grand to</w:t><w:t>tal</w:t><w:tab/><w:t>&amp;</w:t></w:p>"), "Grand total &\n"},
		{"a.PPTX", packed(t, "ppt/slides/slide2.xml", "<a:p><a:t>One</a:t></a:p>"), "One\n"},
		{"a.xlsx", packed(t, "xl/worksheets/sheet1.xml", `<c t="s"><v>0</v></c><c><f>SUM(A:A)</f><v>7</v></c>`), "=SUM(A:A)\n7\n"},
		{"b.xlsx", packed(t, "xl/workbook.xml", `<sheet name="Sales"/>`), "Sales\n"},
		{"a.pdf", page("BT /F 12 Tf 9 700 Td [(Grand to) 5 (tal)] TJ 0 -20 Td (Next) Tj ET"), "\nGrand total\nNext"},
	} {
		require.True(t, Is(c.name, c.data), c.name)
		text, err := Text(c.name, c.data, 1000)
		require.NoError(t, err, c.name)
		assert.Equal(t, c.want, text)
		_, err = Text(c.name, c.data[:len(c.data)/2], 1000)
		assert.Error(t, err, c.name)
	}
	assert.False(t, Is("a.zip", []byte("PK")))
	assert.False(t, Is("a.pdf", []byte("Only text")))
}

func FuzzText(f *testing.F) {
	f.Add("<p><t>a</t></p>")
	f.Fuzz(func(t *testing.T, part string) {
		text, _ := Text("a.docx", packed(t, "word/document.xml", part), 10)
		assert.LessOrEqual(t, len(text), 10+3*len(part))
	})
}
