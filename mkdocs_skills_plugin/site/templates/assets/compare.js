// The tick lives in the URL, so that a shared link and Back show the same rows.
(() => {
  const box = document.querySelector("#sk-disputed");
  const read = () => (box.checked = new URLSearchParams(location.search).has("disagree"));
  box.addEventListener("change", () => {
    history.replaceState(history.state, "", box.checked ? "?disagree=1" : location.pathname);
  });
  window.skillsOnMove(box, read);
  read();
  window.skillsKeepPlace(box.parentElement);
})();
