$("page").addEventListener("mousemove", (event) => view && point(under(event)));
$("page").addEventListener("mouseleave", () => view && point(null));
$("layers").addEventListener("change", () => view && showLayers());
$("tabs").addEventListener("click", (event) => event.target.dataset.tab && showTab(event.target.dataset.tab));
showTab("tree");
