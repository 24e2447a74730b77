// Drives the built playground in the Chromium on PATH. Screenshots go to .cache/conformance/screenshots.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { basename, delimiter, extname, join } from 'node:path';
import { chromium } from 'playwright-core';
import { assembleSpirv, compileGlsl, disassembleSpirv, validateSpirv } from './support/index.ts';
import { CACHE_DIRECTORY, REPOSITORY_ROOT } from './support/paths.ts';
import { runProgram } from './support/process.ts';

const CHROMIUM_PATH = process.env.PATH.split(delimiter)
  .map((directory) => join(directory, 'chromium'))
  .find((path) => existsSync(path));
const CONTENT_TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };
const TAB_TITLES = ['Accesses', 'Barriers', 'Passes', 'Control flow', 'Cost'];
const MARKUP = `</script></text><img id=injected src=x onerror=document.title='injected'>&amp;`;

const RACING_GLSL = `#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Output { uint results[]; };
shared uint tile[8];
void main() {
  barrier();
  tile[gl_LocalInvocationIndex] = gl_GlobalInvocationID.x;
  results[gl_GlobalInvocationID.x] = tile[gl_LocalInvocationIndex ^ 1];
}`;

const ENDLESS_WGSL = `var<workgroup> slots: array<u32, 4>;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) index: u32) {
  for (var step = 0u; step != 1; step += 2) { slots[index] = step; }
}`;

let [outputDirectory, server, baseUrl, browser, context, page, problems] = [];

const waitUntilIdle = () =>
  page.waitForFunction(() => document.querySelector('main') && !document.querySelector('[aria-busy=true]'));
const waitForVerdict = (verdict) => page.locator(`[aria-busy=false] .verdict.${verdict}`).waitFor();
const getTexts = (selector) => page.locator(selector).allTextContents();
const getEditorText = async () => (await getTexts('.cm-line')).join('\n');
const getFocusedText = () => page.locator(':focus').textContent();
const selectExample = (label) => page.getByLabel('Example').selectOption({ label });
const clickButton = (name) => page.getByRole('button', { name }).click();

async function selectTab(name) {
  await page.getByRole('tab', { name }).click();
  await waitUntilIdle();
}

async function openFile(name, content) {
  const chooser = page.waitForEvent('filechooser');
  await clickButton('Open file');
  await (await chooser).setFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
}

async function dropFile(name, content) {
  const dataTransfer = await page.evaluateHandle(
    ([fileName, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(bytes)], fileName));
      return transfer;
    },
    [name, [...Buffer.from(content)]],
  );
  await page.dispatchEvent('.cm-content', 'drop', { dataTransfer });
  await page.locator('.file-name', { hasText: name }).waitFor();
}

async function replaceSource(source) {
  await page.getByLabel('WGSL source').press('Control+a');
  await page.keyboard.insertText(source);
}

async function pressTabUntil(selector) {
  for (let pressCount = 0; pressCount < 30; pressCount++) {
    await page.keyboard.press('Tab');
    if (await page.locator(`${selector}:focus`).count()) return;
  }
  throw new Error(`Tab never moves the focus to ${selector}`);
}

async function copyLink() {
  await clickButton('Copy link');
  await page.getByRole('alert').getByText('Link copied').waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

async function openPage(url) {
  await page?.close();
  page = await context.newPage();
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.on(
    'request',
    (request) =>
      /^(data|blob):/.test(request.url()) || request.url().startsWith(baseUrl) || problems.push(request.url()),
  );
  await page.goto(url);
  await waitUntilIdle();
}

(CHROMIUM_PATH ? describe : describe.skip)('the playground in Chromium', () => {
  beforeAll(async () => {
    outputDirectory = mkdtempSync(join(tmpdir(), 'fenceline-playground-'));
    runProgram(process.execPath, ['playground/build.js', outputDirectory], { cwd: REPOSITORY_ROOT });
    server = createServer(({ url }, response) => {
      const path = join(outputDirectory, url.endsWith('/') ? 'index.html' : basename(url));
      if (!url.startsWith('/site/playground/') || !existsSync(path)) return response.writeHead(404).end();
      response.writeHead(200, { 'content-type': CONTENT_TYPES[extname(path)] }).end(readFileSync(path));
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    baseUrl = `http://127.0.0.1:${server.address().port}/site/playground/`;
    // Playwright itself turns off background networking and component updates.
    browser = await chromium.launch({ executablePath: CHROMIUM_PATH, args: ['--disable-gpu', '--disable-quic'] });
    context = await browser.newContext({
      viewport: { width: 1400, height: 740 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
  });

  afterAll(async () => {
    await browser?.close();
    server?.close();
    rmSync(outputDirectory, { recursive: true, force: true });
  });

  beforeEach(() => {
    problems = [];
    return openPage(baseUrl);
  });

  afterEach(() => expect(problems).toEqual([]));

  test('underlines, lists and draws a race, and inserts the missing barrier', async () => {
    expect(await getTexts('.cm-lintRange-error')).toEqual(['sums[index - stride]', 'sums[index]']);
    expect(await getTexts('.finding .link')).toEqual(['line 14', 'line 16']);
    expect(await getTexts('.token-barrier')).toEqual(['workgroupBarrier']);
    expect(await page.locator('.chart').count()).toBe(5);
    expect(await page.locator('circle.racing').count()).toBe(2);
    const { x, y, width, height } = await page.locator('circle.racing').last().boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2);
    expect(await page.locator('.readout:not(:empty)').textContent()).toBe('Invocation 1 reads (line 14) sums[0]');

    await clickButton('Insert missing barriers');
    await waitForVerdict('proved');
    await waitUntilIdle();
    expect(await getTexts('.token-barrier')).toHaveLength(2);
    expect(await page.locator('.cm-lintRange, circle.racing').count()).toBe(0);
    await page.keyboard.press('Control+z');
    await waitForVerdict('bug');
  });

  test('gives each example its verdict', async () => {
    const outcomes = {};
    for (const label of await getTexts('header option:enabled')) {
      await selectExample(label);
      await waitUntilIdle();
      outcomes[label] = await getTexts('.verdict, .finding strong, .error');
    }
    expect(outcomes).toEqual({
      'Race in a prefix sum': ['bug', 'race'],
      'Race between tiles': ['bug', 'race', 'race'],
      'Wrong kind of barrier': ['bug', 'race'],
      'Divergent barrier': ['bug', 'divergent-barrier'],
      'Redundant barriers': ['proved'],
      'Atomic histogram': ['tested'],
    });
  });

  test('explains barriers, and shows the passes, the graph and the costs', async () => {
    await selectExample('Redundant barriers');
    await selectTab('Passes');
    await page.getByLabel('Pipeline').selectOption('barriers');
    await waitUntilIdle();
    expect((await getTexts('summary code')).at(-1)).toBe('remove-barriers');
    expect(await getTexts('.diff del')).toEqual(Array(2).fill(expect.stringContaining('barrier execution=workgroup')));

    await selectTab('Control flow');
    expect(
      await page.getByAltText('Control-flow graph').evaluate((image) => image.decode().then(() => image.naturalHeight)),
    ).toBeGreaterThan(300);

    await selectTab('Cost');
    await page.getByLabel('nak-sm50').check();
    expect(await getTexts('.targets tr:has(:checked) .count')).toEqual(['4', '2']);
    expect(await getTexts('.instructions tbody tr:first-child td')).toEqual([
      'line 10',
      'membar.sc.cta',
      'membar.sc.cta',
    ]);

    await selectTab('Barriers');
    expect(await getTexts('.explanations .badge')).toEqual(['kept', 'kept', 'removed', 'removed']);
    expect((await getTexts('.explanations li'))[0]).toContain('the write of partial at line 9');
    expect(await getTexts('[data-outcome=removed]')).toEqual(['  workgroupBarrier();', '  storageBarrier();']);
    await clickButton('Apply to editor');
    await waitUntilIdle();
    expect(await getTexts('.token-barrier')).toHaveLength(2);
    expect(await getTexts('.verdict, .explanations .badge')).toEqual(['proved', 'kept', 'kept']);
  });

  test('works with the keyboard alone', async () => {
    await pressTabUntil('.cm-content');
    await page.keyboard.press('F8');
    expect(await page.evaluate(() => String(getSelection()))).toBe('sums[index - stride]');
    await pressTabUntil('.finding li:nth-child(2) .link');
    await page.keyboard.press('Enter');
    await page.keyboard.press('End');
    await page.keyboard.press('Home');
    await page.keyboard.type('workgroupBarrier();\n');
    await waitForVerdict('proved');
    await waitUntilIdle();

    await pressTabUntil('[role=tab]');
    await page.keyboard.press('ArrowLeft');
    expect([await getFocusedText(), ...(await getTexts('[aria-selected=true]'))]).toEqual(['Cost', 'Cost']);
    await page.keyboard.press('Home');
    await waitUntilIdle();
    await pressTabUntil('.chart svg');
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('ArrowRight');
    expect(await getTexts('.readout:not(:empty)')).toEqual(['Invocation 1 writes (line 9) sums[1]']);
    await page.keyboard.press('Enter');
    expect(await page.evaluate(() => String(getSelection()))).toBe('sums[index]');
  });

  test('checks a dropped SPIR-V file, shares it and downloads it optimised', async () => {
    await dropFile('kernel.spv', compileGlsl(RACING_GLSL));
    await selectTab('Barriers');
    await openPage(await copyLink());
    expect((await getTexts('.finding'))[0]).toContain('tile[');
    await page.locator('.finding .link').first().click();
    expect(await page.evaluate(() => String(getSelection()))).toMatch(/^Store /);
    expect(await getTexts('.explanations .badge')).toEqual(['removed']);
    const download = page.waitForEvent('download');
    await clickButton('Download');
    const bytes = readFileSync(await (await download).path());
    expect(validateSpirv(bytes)).toBeUndefined();
    expect(disassembleSpirv(bytes)).not.toContain('OpControlBarrier');
  });

  test('restores the state from a link, and the previous shader with Back', async () => {
    await page.getByLabel('WGSL source').pressSequentially('// größe 合計\n');
    await selectTab('Passes');
    await page.getByLabel('Pipeline').selectOption('cleanup');
    const source = await getEditorText();
    expect(source).toContain('größe 合計');
    await openPage(await copyLink());
    expect(await getEditorText()).toBe(source);
    expect(await page.getByLabel('Pipeline').inputValue()).toBe('cleanup');

    await selectExample('Atomic histogram');
    await page.waitForURL(/histogram/);
    await page.goBack();
    await waitForVerdict('bug');
    expect(await getEditorText()).toBe(source);
  });

  test('keeps HTML in names and comments as text', async () => {
    const wgsl = `// ${MARKUP}\n${await getEditorText()}`.replace('workgroupBarrier();', '$& workgroupBarrier();');
    const assembly = disassembleSpirv(compileGlsl(RACING_GLSL)).replace(/"(tile|main|results)"/g, `"${MARKUP}"`);
    const files = [
      ['<img id=injected>.wgsl', wgsl, 'Barriers'],
      ['<img id=injected>.spv', assembleSpirv(assembly), 'Accesses'],
    ];
    for (const [name, content, tabWithMarkup] of files) {
      await dropFile(name, content);
      for (const title of TAB_TITLES) {
        await selectTab(title);
        expect(await page.locator('#injected, .error').count()).toBe(0);
        if (title === tabWithMarkup) expect(await page.getByRole('tabpanel').textContent()).toContain(MARKUP);
        if (title === 'Control flow') await page.getByAltText('Control-flow graph').evaluate((image) => image.decode());
      }
      expect(await getEditorText()).toContain(MARKUP);
    }
    expect((await getTexts('.finding'))[0]).toContain(`${MARKUP}[`);
    expect(await page.title()).toBe('Fenceline Playground');
  });

  test('reports bad input', async () => {
    await replaceSource('fn main() {\n  let sum = missing;\n}');
    await waitUntilIdle();
    expect(await getTexts('.cm-lintRange-error')).toEqual(['missing']);
    expect(await getTexts('.findings .error')).toEqual([expect.stringMatching(/^line 2 .*missing/)]);

    await openFile('image.png', [0x89, 0xff]);
    await page.getByRole('alert').getByText('image.png is neither SPIR-V nor UTF-8 text').waitFor();
    await openFile('truncated.spv', compileGlsl(RACING_GLSL).subarray(0, 50));
    await page.getByText('SPIR-V, read-only').waitFor();
    await waitUntilIdle();
    expect(await getTexts('.findings .error')).toEqual([expect.not.stringContaining('internal error')]);

    await openPage(`${baseUrl}#wgsl=AAAA`);
    expect(await page.getByRole('alert').textContent()).toContain('the link is truncated or corrupt');
    expect(await getTexts('.verdict')).toEqual(['bug']);
  });

  test('restarts a worker that is busy with an earlier text', async () => {
    await selectTab('Barriers');
    const termination = Promise.race(
      page.workers().map((worker) => new Promise((resolve) => worker.on('close', resolve))),
    );
    await replaceSource(ENDLESS_WGSL);
    // The optimiser has its own worker, and ends while the check is still in the loop.
    await page.getByRole('tabpanel').locator('[aria-busy=false]:not(:has(li))').waitFor();
    expect(await page.locator('.findings [aria-busy=true]').count()).toBe(1);
    await replaceSource(ENDLESS_WGSL.replace('!= 1', '!= 2'));
    await waitForVerdict('proved');
    await termination;
  });

  test('fits wide and narrow windows, in light and dark', async () => {
    await page.getByRole('button', { name: 'Insert missing barriers' }).waitFor();
    for (const [colorScheme, background] of [
      ['light', 'rgb(255, 255, 255)'],
      ['dark', 'rgb(13, 17, 23)'],
    ]) {
      await page.emulateMedia({ colorScheme });
      expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
      for (const width of [1400, 360]) {
        await page.setViewportSize({ width, height: 740 });
        await page.screenshot({
          path: join(CACHE_DIRECTORY, 'screenshots', `playground-${colorScheme}-${width}.png`),
          fullPage: true,
        });
      }
    }
    for (const title of TAB_TITLES) {
      await selectTab(title);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    }
  });
});
