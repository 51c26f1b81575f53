/** So that a page fits in one request, and whatever was exported can be imported. */
export const MAX_EVENT_BYTES = 131_072;
export const EVENTS_IN_A_PAGE = 200;

/** Events in pages that are no larger than the largest event may be. */
export async function* pagesOf<T>(events: AsyncIterable<T>): AsyncGenerator<T[], undefined> {
  let page: T[] = [];
  let bytes = 0;
  for await (const event of events) {
    const size = Buffer.byteLength(JSON.stringify(event));
    if (page.length === EVENTS_IN_A_PAGE || (page.length > 0 && bytes + size > MAX_EVENT_BYTES)) {
      yield page;
      [page, bytes] = [[], 0];
    }
    page.push(event);
    bytes += size;
  }
  if (page.length > 0) yield page;
}
