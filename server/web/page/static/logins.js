// When one tab logs in or out, nothing of the last person may stay in another.

const changedAt = "login-changed-at";

export function announceLogin() {
  const now = Date.now();
  localStorage.setItem(changedAt, now);
  sessionStorage.setItem(changedAt, now); // this tab knows already
}

export function onLoginElsewhere(forget) {
  addEventListener("storage", ({ key }) => key === changedAt && forget());
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  // A page that was still loading has missed the event.
  const at = localStorage.getItem(changedAt);
  const age = Date.now() - at;
  if (at !== sessionStorage.getItem(changedAt) && age >= 0 && age < performance.now()) forget();
}
