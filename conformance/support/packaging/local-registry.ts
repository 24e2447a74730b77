import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { installVerdaccio } from '../install.ts';

const HOST = '127.0.0.1';

/** The scopes that the local registry serves. Other packages come from the user's own registry. */
const LOCAL_SCOPES = ['@fenceline', '@fenceline-test'];

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** A Verdaccio server on the loopback interface. It has no uplink, so it forwards nothing. */
export class LocalRegistry {
  private constructor(
    private readonly directory: string,
    private readonly port: number,
    private readonly server: ChildProcess,
  ) {}

  /** Starts a server that keeps its files in `directory`, and waits until it listens. */
  static async start(directory: string): Promise<LocalRegistry> {
    const port = await findFreePort();
    const configPath = join(directory, 'config.yaml');
    const config = {
      storage: join(directory, 'storage'),
      listen: `${HOST}:${port}`,
      packages: Object.fromEntries(LOCAL_SCOPES.map((scope) => [`${scope}/*`, { access: '$all', publish: '$all' }])),
      web: { enable: false },
      max_body_size: '50mb',
      log: { type: 'stdout', level: 'fatal' },
    };
    mkdirSync(directory, { recursive: true });
    writeFileSync(configPath, JSON.stringify(config));
    // npm refuses to publish without a token, although the server asks for none.
    writeFileSync(join(directory, 'npmrc'), `//${HOST}:${port}/:_authToken=anonymous\n`);
    const server = fork(installVerdaccio(), ['--config', configPath], { execArgv: [], stdio: 'inherit' });
    await new Promise((resolve, reject) => {
      server.once('message', resolve);
      server.once('exit', (status) => reject(new Error(`Verdaccio exited with status ${status} before it listened.`)));
    });
    return new LocalRegistry(directory, port, server);
  }

  /** The address of the server. */
  get url(): string {
    return `http://${HOST}:${this.port}/`;
  }

  /** Returns an environment in which npm installs the local scopes from this server. */
  getInstallEnvironment(): NodeJS.ProcessEnv {
    // `npm run` exports the settings of the repository, which the test projects must not inherit.
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^npm_(?!config_(registry|userconfig)$)/.test(name),
    );
    return {
      ...Object.fromEntries(inherited),
      ...Object.fromEntries(LOCAL_SCOPES.map((scope) => [`npm_config_${scope}:registry`, this.url])),
      npm_config_cache: join(this.directory, 'npm-cache'),
      npm_config_audit: 'false',
      npm_config_fund: 'false',
      npm_config_logs_max: '0',
      npm_config_update_notifier: 'false',
    };
  }

  /** Returns an environment in which this server is npm's only registry, and the user's credentials are not read. */
  getPublishEnvironment(): NodeJS.ProcessEnv {
    const inherited = Object.entries(this.getInstallEnvironment()).filter(([name]) => !name.startsWith('NPM_'));
    return {
      ...Object.fromEntries(inherited),
      npm_config_registry: this.url,
      npm_config_userconfig: join(this.directory, 'npmrc'),
    };
  }

  /** Returns the paths of the published tarballs of `packageName`. */
  listTarballs(packageName: string): string[] {
    const directory = join(this.directory, 'storage', packageName);
    const fileNames = readdirSync(directory).filter((name) => name.endsWith('.tgz'));
    return fileNames.map((name) => join(directory, name));
  }

  /** Stops the server. */
  async stop(): Promise<void> {
    if (this.server.kill()) await once(this.server, 'exit');
  }
}
