/** A stranger's text inside a message: escaped, and cut short. */
export const quote = (text: string) => JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}...` : text);
