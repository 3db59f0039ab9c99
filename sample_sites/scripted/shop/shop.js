// One price is missing from its page, one is out of date there, and one is left as it is.
fetch("prices.json").then((answer) => answer.json()).then((prices) => {
  const price = prices[document.querySelector(".product").dataset.sku];
  if (price) setTimeout(() => (document.querySelector(".price").textContent = price), 300);
});
