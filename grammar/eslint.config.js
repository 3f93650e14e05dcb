import js from '@eslint/js';

const DSL = ['alias', 'choice', 'field', 'grammar', 'optional', 'prec', 'repeat', 'repeat1', 'reserved', 'seq', 'token'];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: Object.fromEntries(DSL.map(name => [name, 'readonly'])) },
    rules: { 'no-unused-vars': ['error', { argsIgnorePattern: '^_$' }] },
  },
];
