fetch(`lock.json?at=${Date.now()}`).then((answer) => answer.json()).then(({ title, paragraphs }) => {
  document.title = title;
  document.getElementById("app").innerHTML = `<header><a href="index.html">The Saltmere Signal</a></header>
    <main><article><h1>${title}</h1>
    <p class="byline">By Nora Quill, <time datetime="2025-04-14">14 April 2025</time></p>
    <div class="article-body">${paragraphs.map((text) => `<p>${text}</p>`).join("")}</div></article></main>`;
});
