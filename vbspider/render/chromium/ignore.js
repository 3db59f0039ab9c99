// Wraps the layout script, so that it does not see the elements that `paths()` names by XPath.
// They are put back afterwards: the page may be a project's own, and still in use.
(layout, paths) => (limits, aside) => {
  const unwanted = new Set();
  for (const path of paths()) {
    const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    for (let i = 0; i < found.snapshotLength; i++) unwanted.add(found.snapshotItem(i));
  }
  unwanted.delete(document.documentElement);
  const gaps = [...unwanted].filter((node) => node.parentNode).map((node) => {
    const gap = document.createComment("");
    node.replaceWith(gap);
    return [gap, node];
  });
  try {
    return layout(limits, aside);
  } finally {
    for (const [gap, node] of gaps.reverse()) gap.replaceWith(node);
  }
}
