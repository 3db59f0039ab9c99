setTimeout(() => {
  document.getElementById("spinner").remove();
  document.querySelector("article").classList.remove("waiting");
}, 400);
