// Requests go one after another, so quick keys are saved in the order in which they were pressed.
let state = null, queue = Promise.resolve(), released = Promise.resolve();

// A row that is drawn anew between a press and its release would lose the click.
function holdRowsWhilePressed() {
  document.addEventListener("mousedown", (event) => {
    if (!event.target.closest("aside") || event.target.closest("select")) return;
    released = new Promise((resolve) => {
      const pressed = new AbortController(), release = () => (pressed.abort(), setTimeout(resolve));
      for (const name of ["mouseup", "dragend", "contextmenu", "blur"]) addEventListener(name, release, { signal: pressed.signal });
      addEventListener("mousemove", ({ buttons }) => buttons || release(), { signal: pressed.signal });
    });
  }, true);
}

async function ask(number, change) {
  const options = change && { method: "POST", body: JSON.stringify(change), referrerPolicy: "strict-origin" };
  const response = await fetch(`pages/${number}?shown=${encodeURIComponent(view ? state.shown : "")}`, options)
    .catch(() => Promise.reject(new Error("Not saved: vbspider label is no longer running.")));
  const answer = await response.json().catch(() => ({ error: "Not saved: see the output of vbspider label." }));
  await released;
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Gives whether `work` succeeded.
const inTurn = (work) => (queue = queue.then(work).then((done) => done !== false, (error) => (say(error.message, "bad"), false)));

// A change to the page on show. `box` names the box that it is for, which shows a refusal until that is dealt with.
function change(what, box = null) {
  if (!state) return Promise.resolve(false);
  const number = current;
  return inTurn(async () => {
    try {
      const answer = await ask(number, what);
      if (number !== current || !view) return; // the user has turned the page since
      refusals.delete(box);
      show(answer);
      say("Saved.", "good");
      if (box) reveal(box);
    } catch (error) {
      if (number !== current) error.message = `Not saved on ${DATA.pages[number].name}: ${error.message}`;
      else if (box) refusals.set(box, { error: error.message, text: what.text }), drawRows(), reveal(box);
      throw error;
    }
  });
}

// Undo and redo lead to the page that they change.
function step(direction) {
  return inTurn(async () => {
    const answer = await ask(current, { do: direction });
    if (answer.number !== current) turnTo(answer.number);
    refusals.clear();
    show(answer);
    say(direction === "undo" ? "Undone." : "Redone.", "good");
  });
}
