fetch("comments.json").then((answer) => answer.json()).then((comments) => {
  const entries = comments.map(({ author, date, text }) => `<li class="comment">
    <div class="comment-meta"><b class="comment-author">${author}</b> <time class="comment-date">${date}</time></div>
    <div class="comment-content"><p>${text}</p></div><a class="reply" href="#reply">Reply</a></li>`);
  document.getElementById("comments").innerHTML =
    `<h2>${comments.length} comments</h2><ol class="comment-list">${entries.join("")}</ol>`;
});
