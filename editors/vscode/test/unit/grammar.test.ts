import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadWASM, OnigScanner, OnigString } from 'vscode-oniguruma';
import { INITIAL, parseRawGrammar, Registry } from 'vscode-textmate';
import { EXTENSION } from '../tools';

/** Stands for C++ and Python. Its block stays open, as real code's can at the end of a tasklet. */
const embedded = (scopeName: string): string =>
  JSON.stringify({ scopeName, patterns: [{ begin: '/\\*', end: '\\*/', name: 'comment.block' }] });

const grammar = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm'))).then(() => ({
    createOnigScanner: sources => new OnigScanner(sources),
    createOnigString: text => new OnigString(text),
  })),
  loadGrammar: scope => {
    const own = readFileSync(join(EXTENSION, 'language/sdfgt.tmLanguage.json'), 'utf8');
    return Promise.resolve(parseRawGrammar(scope === 'source.sdfgt' ? own : embedded(scope), 'grammar.json'));
  },
}).loadGrammar('source.sdfgt');

/** The innermost scope of the character after `‸`. */
async function scopeAt(marked: string): Promise<string | undefined> {
  const loaded = await grammar;
  let state = INITIAL;
  for (const line of marked.split('\n')) {
    const { tokens, ruleStack } = loaded?.tokenizeLine(line.replace('‸', ''), state) ?? assert.fail('no grammar');
    if (line.includes('‸')) return tokens.find(token => token.endIndex > line.indexOf('‸'))?.scopes.at(-1);
    state = ruleStack;
  }
  return assert.fail('no mark');
}

const CASES = {
  'sdfg ‸gemm(A: float64[N]) {': 'entity.name.function.sdfgt',
  'transient t: ‸float64[N]': 'support.type.sdfgt',
  'map i in 0:N { ‸let s = 0 }': 'storage.type.sdfgt',
  '  ‸map i in 0:N {': 'keyword.control.sdfgt',
  '  m: ‸map i in 0:N {': 'keyword.control.sdfgt',
  '  ‸map[i] = 0': 'variable.other.sdfgt',
  '  ‸state = 1': 'variable.other.sdfgt',
  '  x = ‸copy + 1': 'variable.other.sdfgt',
  'map i in 0:N ‸@GPU_Device {': 'entity.name.function.decorator.sdfgt',
  'C = A ‸@ B': 'keyword.operator.sdfgt',
  'C = A‸@B': 'keyword.operator.sdfgt',
  "B‸'old[0] = 1": 'entity.name.label.sdfgt',
  "B'old[0] = ‸1.5e-3f32": 'constant.numeric.sdfgt',
  '`a ‸# b` = 1': 'variable.other.quoted.sdfgt',
  'x = 1 ‸# map': 'comment.line.number-sign.sdfgt',
  'tasklet (a = x[i]) -> (b = y[i]) "‸b = a"': 'meta.embedded.python',
  'tasklet cpp (a = x[i]) -> (b = y[i]) "‸b = a;"': 'meta.embedded.cpp',
  'tasklet cpp (a = x[i],\n  c = z[i]) -> (b = y[i]) """\n  ‸b = a;\n  """': 'meta.embedded.cpp',
  'tasklet cpp () """\n  /* open\n  """\n‸copy A -> B': 'keyword.other.sdfgt',
  'tasklet cpp () "/* open"\n‸copy A -> B': 'keyword.other.sdfgt',
  'tasklet cpp () @label("‸x") "f();"': 'string.quoted.double.sdfgt',
  'code @global(frame) "‸#include <cmath>"': 'meta.embedded.cpp',
  'tasklet mlir () """\n‸map i\n"""': 'string.quoted.triple.sdfgt',
};

for (const [marked, scope] of Object.entries(CASES)) {
  test(`${JSON.stringify(marked)} is ${scope}`, async () => assert.equal(await scopeAt(marked), scope));
}
