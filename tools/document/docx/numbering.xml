<w:numbering xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
  {{- range $list := .Lists}}
  <w:abstractNum w:abstractNumId="{{.ID}}">
    {{- range $level := next .Level}}
    <w:lvl w:ilvl="{{$level}}">
      <w:start w:val="{{$list.Start}}"/>
      {{- if $list.Ordered}}
      <w:numFmt w:val="decimal"/><w:lvlText w:val="%{{next $level}}."/>
      {{- else}}
      <w:numFmt w:val="bullet"/><w:lvlText w:val="{{bullet $level}}"/>
      {{- end}}
      <w:lvlJc w:val="left"/>
      <w:pPr><w:ind w:left="{{indent $level}}" w:hanging="{{indent 0}}"/></w:pPr>
    </w:lvl>
    {{- end}}
  </w:abstractNum>
  {{- end}}
  {{- range .Lists}}
  <w:num w:numId="{{.ID}}"><w:abstractNumId w:val="{{.ID}}"/></w:num>
  {{- end}}
</w:numbering>
