import htm from "htm";
import { h, render } from "preact";
import { useEffect, useState } from "preact/hooks";

const html = htm.bind(h);

function Story() {
  const [story, setStory] = useState(null);
  useEffect(() => void fetch("story.json").then((answer) => answer.json()).then(setStory), []);
  if (!story) return html`<p>Loading…</p>`;
  document.title = story.title;
  return html`<article>
    <h1>${story.title}</h1>
    <p class="byline">By ${story.author}, <time datetime=${story.date}>${story.date}</time></p>
    <div class="article-body">${story.paragraphs.map((text) => html`<p>${text}</p>`)}</div>
  </article>`;
}

render(html`<header>Skerry Notes</header><main><${Story} /></main>`, document.getElementById("app"));
