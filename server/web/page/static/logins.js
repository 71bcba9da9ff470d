// When one tab logs in or out, nothing of the last person may stay in another.

const changedAt = "login-changed-at";

export const announceLogin = () => localStorage.setItem(changedAt, Date.now());

export function onLoginElsewhere(forget) {
  addEventListener("storage", ({ key }) => key === changedAt && forget());
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  // A page that was still loading has missed the event.
  const age = Date.now() - localStorage.getItem(changedAt);
  if (age >= 0 && age < performance.now()) forget();
}
