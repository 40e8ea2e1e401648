import type { Endpoint } from '../config/endpoint.ts';
import type { Door } from '../filter/door.ts';
import type { Service } from '../filter/service.ts';

export async function openDoor(_service: Service, address: Endpoint): Promise<Door> {
  return { address, description: 'not built yet', close: async () => {} };
}
