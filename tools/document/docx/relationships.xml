<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
  <Relationship Id="styles" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/styles" Target="styles.xml"/>
  <Relationship Id="numbering" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/numbering" Target="numbering.xml"/>
  <Relationship Id="settings" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/settings" Target="settings.xml"/>
  <Relationship Id="footer" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/footer" Target="footer.xml"/>
  {{- range $i, $link := .Links}}
  <Relationship Id="link{{$i}}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/hyperlink" Target="{{xml $link}}" TargetMode="External"/>
  {{- end}}
  {{- range $i, $_ := .Images}}
  <Relationship Id="image{{$i}}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/image" Target="media/image{{$i}}.png"/>
  {{- end}}
</Relationships>
