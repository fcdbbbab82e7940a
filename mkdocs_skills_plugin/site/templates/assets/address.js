// Instant navigation can change the URL of a page without loading it again. This tells a page that keeps state there.
window.skillsOnMove = (element, moved) => {
  const listening = new AbortController();
  const check = () => (element.isConnected ? setTimeout(moved) : listening.abort());
  for (const event of ["popstate", "click"]) addEventListener(event, check, { signal: listening.signal });
};
