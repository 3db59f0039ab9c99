// Asks for the address of a saved page that notes none.
let addressFor = null; // the page whose address the user has asked to change

function drawAddress() {
  const isAsked = state.needs_address || addressFor === current, close = () => ((addressFor = null), state && drawAddress());
  const input = Object.assign(named(make("input"), "address"), {
    defaultValue: state.address || state.suggested_address, placeholder: "https://example.org/page, or just example.org",
  });
  const save = async () => (await change({ do: "address", text: input.value })) && close();
  const none = async () => (await change({ do: "no_address" })) &&
    (close(), say("Without an address, a correction applies to its own file alone.", "bad"));
  $("address").hidden = !isAsked;
  redraw($("address"), !isAsked ? [] : [
    make("p", "", make("b", "", "Where is this page from? "), "Corrections apply to the site of its address, and to no other."),
    onEnterOrEscape(input, save, () => (input.blur(), close())), button("", "Save address", save),
    state.address ? button("", "Cancel", close) : button("", "It has none", none)]);
}

function changeAddress() {
  if (!state) return;
  addressFor = current;
  drawAddress();
  $("address").querySelector("input").focus();
}
