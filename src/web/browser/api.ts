export type Query = Record<string, string | number | undefined>;

/** Its message is the server's own explanation. */
export class ApiError extends Error {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

let csrfToken = '';

export function useCsrfToken(token: string): void {
  csrfToken = token;
}

export function queryString(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0 ? `?${new URLSearchParams(given as string[][])}` : '';
}

/** Addresses are relative, so that a proxy may put the page under any prefix. */
export async function request(method: string, path: string, body?: object): Promise<Response> {
  const headers = { 'Content-Type': 'application/json', 'X-CSRF-Token': csrfToken };
  const response = await fetch(`api/${path}`, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new ApiError('Postern cannot be reached', 0);
  });
  if (response.ok) return response;
  const { error = `the server answered ${response.status}` } = await response.json().catch(() => ({}));
  if (response.status === 401 && path !== 'session') dispatchEvent(new Event('loggedout'));
  throw new ApiError(error, response.status);
}

export async function get<Answer>(path: string, query: Query = {}): Promise<Answer> {
  return (await request('GET', path + queryString(query))).json();
}

export async function post<Answer>(path: string, body: object): Promise<Answer> {
  return (await request('POST', path, body)).json();
}

/** Gives a function for requests that replace each other: all but the latest resolve to undefined. */
export function latestOnly(): <Answer>(asking: Promise<Answer>) => Promise<Answer | undefined> {
  let latest: unknown;
  return (asking) => {
    latest = asking;
    return asking.then(
      (answer) => (latest === asking ? answer : undefined),
      (error) => (latest === asking ? Promise.reject(error) : undefined),
    );
  };
}

export function debounced(act: () => unknown): () => void {
  let timer: ReturnType<typeof setTimeout>;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, 200);
  };
}
