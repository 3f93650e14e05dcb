import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { EXAMPLES, fromEnvironment } from '../tools';

export const example = (name: string): Buffer => readFileSync(join(EXAMPLES, name));

export const textIn = (file: string): string =>
  execFileSync(fromEnvironment('SDFG'), ['convert', file, '-o', '-'], { encoding: 'utf8' });

/** Its line 8 is `  smooth[i] = {0.9 * smooth[i - 1] + 0.1 * signal[i]}`. */
export const AVERAGE = example('moving_average.sdfgz');

/** As another program might save it, with the same length and another weight than 0.1. */
export function averageWith(weight: string): Buffer {
  return gzipSync(gunzipSync(AVERAGE).toString().replaceAll('0.1 *', `${weight} *`));
}

const ON_GPU = `sdfg scale(A: float32[N] @GPU_Global, B: float32[N] @GPU_Global) {
  transient tmp: float32[N]

  map i in 0:N @GPU_Device { tmp[i] = 2 * A[i] }
  map i in 0:N @GPU_Device { B[i] = tmp[i] + 1 }
}
`;

const STEPS = `sdfg steps(A: float64[N], B: float64[N]) {
  A[0] = 17.5
  map i in 0:N { B[i] = 42.5 * A[i] }
}
`;

// The `intel` target refuses it.
const CIRCUIT = `sdfg wired(A: int32[4], B: int32[4]) {
  tasklet systemverilog (a = A) -> (b = B) "assign m_axis_b_tdata = s_axis_a_tdata;"
}
`;

const NAMES = `sdfg names(plate: float64[4]) {
  nested () -> (row = plate) { row[1] = row[0] }


}
`;

/** Neither a shell nor VS Code may make anything of it. */
export const ODD_NAME = "-it's $(x) ${y};.sdfgt";

export const FILES = {
  'average.sdfgz': AVERAGE,
  'claimed.sdfgz': AVERAGE,
  'contested.sdfgz': AVERAGE,
  'restored.sdfgz': AVERAGE,
  'damaged.sdfgz': AVERAGE.subarray(0, 200),
  // Above the 50 MB that VS Code hands to an extension.
  'huge.sdfg': Buffer.concat([example('heat.sdfg'), Buffer.alloc(60 << 20, ' ')]),
  'mistake.sdfg': example('mistakes/host_array_on_gpu.sdfg'),
  'names.sdfgt': NAMES,
  'scale.sdfgt': ON_GPU,
  'steps.sdfgt': STEPS,
  'wired.sdfgt': CIRCUIT,
  [ODD_NAME]: STEPS,
  // No folder can be made here, not even by root.
  'steps.generated': '',
  '.vscode/settings.json': JSON.stringify({
    'sdfgt.server.path': '/named/by/the/workspace',
    // What the tests make would move the explorer's rows under the mouse.
    'files.exclude': {
      elsewhere: true,
      'mine.*': true,
      'picture.svg': true,
      'rescued.*': true,
      'scale.generated': true,
    },
  }),
};
