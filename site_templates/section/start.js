// Does for a page inside a project's own site what theme/main.html and scheme.js do for ours.
(() => {
  const frame = document.getElementById("opboard");
  frame.classList.add("scripted");
  document.documentElement.dataset.root = frame.dataset.root;
})();
