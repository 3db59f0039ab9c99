fetch("orchard.json").then((answer) => answer.json()).then((paragraphs) => {
  for (const text of paragraphs) {
    document.querySelector(".article-body").append(Object.assign(document.createElement("p"), { textContent: text }));
  }
});
