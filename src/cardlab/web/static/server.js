// The way to the server. A page that has none puts a file of its own in this one's place.

export const call = (path, options) => fetch(`/api/${path}`, options);
