// The list of documents, and the reader.

import { useData, useList } from "./data.js";
import { FileChip } from "./files.js";
import { moment, size } from "./format.js";
import { Icon } from "./icons.js";
import { Empty, Header, More, Prose, Unloaded } from "./parts.js";
import { html } from "./ui.js";

/** @typedef {import("./types.js").Doc} Doc */

export function Documents() {
  /** @type {import("./data.js").Listed<import("./types.js").StoredFile>} */
  const { data, error, more } = useList("/documents");
  return html`
    <${Header} title="Documents" />
    <div class="scroll">
      <div class="column">
        ${!data && html`<${Unloaded} error=${error} />`}
        ${data?.length === 0 && html`<${Empty} icon="file" title="No documents yet">What chief writes for you, and the files that you send it, are kept here.<//>`}
        ${!!data?.length && html`<div class="panel list">${data.map((file) => html`<${FileChip} key=${file.id} file=${file} dated />`)}</div>`}
        <${More} more=${more} />
      </div>
    </div>
  `;
}

/** @param {{id: string, revision: string}} props */
export function DocumentView({ id, revision }) {
  /** @type {import("./data.js").Loaded<Doc>} */
  const { data: doc, error } = useData(`/documents/${id}?revision=${revision || 0}`);
  return html`
    <${Header} title=${doc?.title ?? "Document"} back="#/documents">
      ${doc && html`<a class="button" href=${doc.url} download><${Icon} name="download" />Download</a>`}
    <//>
    <div class="scroll" tabindex="0">
      <div class="column">${doc ? html`<${Paper} doc=${doc} />` : html`<${Unloaded} error=${error} />`}</div>
    </div>
  `;
}

/** @param {{doc: Doc}} props */
function Paper({ doc }) {
  return html`<article class="panel paper">
    <small class="facts"><span>${doc.name}</span><span>${size(doc.size)}</span><span>revision ${doc.revision}</span><span>${moment(doc.created_at ?? "")}</span></small>
    ${!doc.html?.startsWith("<h1") && html`<h2 dir="auto">${doc.title}</h2>`}
    <${Content} doc=${doc} />
  </article>`;
}

/** @param {{doc: Doc}} props */
function Content({ doc }) {
  if (doc.kind === "chart") return html`<img class="picture" src=${doc.url} alt=${doc.title} />`;
  if (doc.html) return html`<${Prose} safe=${doc.html} />${doc.kind === "result" && html`<p class="faint">A long result shows only its first rows here.</p>`}`;
  if (doc.text) return html`<p class="text" dir="auto">${doc.text}</p>`;
  return html`<p class="faint">This kind of file is not shown here. Download it to open it.</p>`;
}
