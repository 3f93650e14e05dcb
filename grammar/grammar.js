/**
 * @file The text syntax of Stateful Dataflow Multigraphs
 * @license MIT OR Apache-2.0
 */

/// <reference types="tree-sitter-cli/dsl" />

// Python's, except that comparisons group from the left and `<` binds tighter than `==`, as in the C++ they become.
const PREC = {
  lambda: 1,
  conditional: 2,
  or: 3,
  and: 4,
  not: 5,
  equality: 6,
  order: 7,
  bitOr: 8,
  bitXor: 9,
  bitAnd: 10,
  shift: 11,
  sum: 12,
  product: 13,
  sign: 14,
  power: 15,
};

// No other word is ever barred from being a name.
const RESERVED = [
  'False', 'None', 'True', 'and', 'break', 'continue', 'elif', 'else', 'for', 'if', 'in', 'is', 'lambda', 'not', 'or',
  'return', 'while', 'with',
];

const DATA_KINDS = ['symbol', 'transient', 'stream', 'view', 'reference'];

// The token after one of these tells whether it opens a statement or is a name.
const STATEMENT_WORDS = [
  ...DATA_KINDS, 'access', 'bind', 'block', 'call', 'code', 'const', 'consume', 'copy', 'dataflow', 'edge', 'exit',
  'goto', 'library', 'map', 'nested', 'node', 'pipeline', 'region', 'state', 'stop', 'tasklet',
];

// `let max=0` declares `max`, so these two are no names before `min=` and `max=`.
const BINDING_WORDS = ['let', 'set'];

const COMBINING = ['+=', '-=', '*=', '/=', '&=', '|=', '^='];

const QUOTED_NAME = /`([^`\\\r\n]|\\[^\r\n])*`/;

/** The items between brackets, where the scanner hides line ends. */
const listed = item => optional(seq(item, repeat(seq(',', item)), optional(',')));

/** A list without brackets. */
const continued = ($, item) => seq(item, repeat(seq($._comma, item)));

const lines = ($, item) => seq(repeat(choice($._separator, seq(item, $._separator))), optional(item));

const asName = ($, words) => alias(choice(...words), $.identifier);

const member = ($, base) => seq(field('base', base), '.', field('name', $._any_name));
const subscript = ($, base) => seq(field('base', base), $._indices);
const pick = ($, base) => seq(field('base', base), field('suffix', $.suffix));
const call = ($, base) => seq(field('function', base), field('arguments', $.arguments));

export default grammar({
  name: 'sdfg',

  externals: $ => [
    $._line_end,
    $._line_end_before_branch,
    $._attribute_sign,
    $.raw_text,
    '(',
    ')',
    '[',
    ']',
    // An extra is valid everywhere, so this one has the scanner see every line end.
    $.comment,
    $._recovering,
  ],

  extras: $ => [/[ \t\f\r\n]/, $.comment],

  word: $ => $.identifier,

  reserved: {
    global: _ => RESERVED,
    none: _ => [],
  },

  // A hidden node takes as much memory as a visible one.
  inline: $ => [
    $._name, $._any_name, $._separator, $._line, $._statement, $._primary, $._index, $._indices, $._text, $._memlet,
  ],

  rules: {
    source_file: $ => lines($, $._definition),

    _separator: $ => choice($._line_end, ';'),
    _comma: $ => seq(',', repeat($._line_end)),

    // Definitions

    _definition: $ => choice($.version, $.graph, $.structure, $.type_definition),

    version: $ => seq(choice('format', 'dace'), field('value', $.number)),

    graph: $ => seq(
      'sdfg',
      field('name', $._name),
      optional(field('types', $.type_parameters)),
      field('parameters', $.parameters),
      $._body,
    ),
    type_parameters: $ => seq('<', continued($, $.type_parameter), '>'),
    type_parameter: $ => seq(field('name', $._name), ':', field('type', $._name), repeat(seq('|', field('type', $._name)))),
    parameters: $ => seq('(', listed($.parameter), ')'),
    parameter: $ => seq($._declared, ':', $._type_and_attributes),

    structure: $ => seq('structure', field('name', $._name), optional($._attributes), field('body', $.members)),
    members: $ => seq('{', lines($, $.member_declaration), '}'),
    member_declaration: $ => seq($._declared, repeat(seq($._comma, field('name', $._name))), ':', $._type_and_attributes),

    type_definition: $ => seq('type', field('name', $._name), '=', $._descriptor),

    _declared: $ => choice(
      seq(optional($._data_kind), field('name', $._name)),
      field('name', asName($, DATA_KINDS)),
    ),
    _descriptor: $ => seq(optional($._data_kind), $._type_and_attributes),
    _data_kind: _ => field('keyword', choice(...DATA_KINDS)),
    _type_and_attributes: $ => seq(field('type', $._type), optional($._attributes)),

    _type: $ => choice(
      $._name,
      asName($, DATA_KINDS),
      alias($._type_member, $.member),
      alias($._type_subscript, $.subscript),
      alias($._type_call, $.call),
    ),
    _type_member: $ => member($, $._type),
    _type_subscript: $ => subscript($, $._type),
    _type_call: $ => call($, $._type),

    _attributes: $ => repeat1($.attribute),
    attribute: $ => seq(
      alias($._attribute_sign, '@'),
      field('name', $._any_name),
      optional(field('arguments', $.arguments)),
    ),

    // Statements

    _body: $ => seq(optional($._attributes), field('body', $.block)),
    block: $ => seq('{', lines($, $._line), '}'),
    _line: $ => choice($._statement, $.labeled_statement),

    labeled_statement: $ => seq(field('label', $._first_name), ':', field('statement', $._statement)),

    _statement: $ => choice(
      $.declaration,
      $.code_statement,
      $.state,
      $.region,
      $.for_range,
      $.for_loop,
      $.while_loop,
      $.if_statement,
      $.opaque_block,
      $.jump,
      $.set_statement,
      $.goto_statement,
      $.assignment,
      $.call_statement,
      $.copy_statement,
      $.bind_statement,
      $.scope,
      $.exit,
      $.tasklet,
      $.library,
      $.nested,
      $.invocation,
      $.opaque_node,
      $.access,
      $.edge,
    ),

    declaration: $ => choice(
      seq($._data_kind, $._names, ':', $._type_and_attributes),
      seq(field('keyword', choice('const', 'let')), $._names, ':', $._type_and_attributes, $._initial_value),
      seq(field('keyword', 'let'), $._names, optional($._attributes), $._initial_value),
    ),
    _names: $ => continued($, field('name', $._name)),
    _initial_value: $ => seq('=', field('value', $._expression), optional($._attributes)),

    code_statement: $ => seq('code', $._code),
    _code: $ => seq(optional($._attributes), field('code', $._text)),

    // Control flow

    state: $ => seq(choice('state', 'dataflow'), optional(field('label', $._name)), $._body),
    region: $ => seq('region', optional(field('label', $._name)), $._body),

    for_range: $ => seq('for', field('name', $._name), 'in', field('range', alias($._range, $.slice)), $._body),
    for_loop: $ => seq(
      'for',
      optional(field('init', $._clause)),
      ';',
      field('condition', $._expression),
      ';',
      optional(field('update', $._clause)),
      $._body,
    ),
    _clause: $ => choice($.clause, $._text),
    clause: $ => seq(
      field('name', $._name),
      field('operator', choice('=', ...COMBINING, '//=', '%=', '**=', '<<=', '>>=')),
      field('value', $._expression),
    ),
    while_loop: $ => seq('while', field('condition', $._expression), $._body),

    if_statement: $ => seq(
      alias($._if, $.branch),
      repeat(seq(optional($._branch_gap), alias($._elif, $.branch))),
      optional(seq(optional($._branch_gap), alias($._else, $.branch))),
    ),
    _if: $ => seq('if', field('condition', $._expression), $._body),
    _elif: $ => seq('elif', field('condition', $._expression), $._body),
    _else: $ => seq('else', $._body),
    _branch_gap: $ => seq($._line_end_before_branch, repeat($._line_end)),

    opaque_block: $ => seq('block', field('class', $.string), optional($._attributes)),
    jump: $ => seq(choice('break', 'continue', 'return', 'stop'), optional($._attributes)),

    set_statement: $ => seq($._set, optional($._attributes)),
    goto_statement: $ => seq(
      'goto',
      field('target', $._name),
      optional(seq('if', field('condition', $._expression))),
      optional($._set),
      optional($._attributes),
    ),
    _set: $ => seq('set', optional(continued($, $.binding))),
    binding: $ => seq(field('name', $._name), '=', field('value', $._expression)),

    // Dataflow

    assignment: $ => seq(
      choice(
        seq(field('target', $._place), field('operator', choice('=', ':=', ...COMBINING, 'min=', 'max='))),
        seq(field('target', asName($, BINDING_WORDS)), field('operator', choice('=', ':=', ...COMBINING))),
      ),
      field('value', $._expression),
      optional($._attributes),
    ),
    call_statement: $ => seq(field('value', alias($._place_call, $.call)), optional($._attributes)),

    copy_statement: $ => seq('copy', $._ends, optional($._attributes)),
    bind_statement: $ => seq(
      'bind',
      field('alias', $._any_place),
      field('operator', choice('<-', '->')),
      field('data', $._any_place),
      optional($._attributes),
    ),
    edge: $ => seq('edge', $._ends, optional(seq(':', field('memlet', $._expression))), optional($._attributes)),
    _ends: $ => seq(field('source', $._any_place), '->', field('destination', $._any_place)),

    // Data or a connector. It starts with a name, which is what sets `copy A` apart from `copy[0]`.
    _place: $ => choice(
      $._name,
      prec(-1, asName($, STATEMENT_WORDS)),
      alias($._place_member, $.member),
      alias($._place_subscript, $.subscript),
      alias($._place_pick, $.pick),
    ),
    _any_place: $ => choice($._place, asName($, BINDING_WORDS)),
    _first_name: $ => choice($._name, asName($, [...STATEMENT_WORDS, ...BINDING_WORDS])),
    _place_member: $ => member($, $._any_place),
    _place_subscript: $ => subscript($, $._any_place),
    _place_pick: $ => pick($, $._any_place),
    _place_call: $ => call($, $._any_place),

    scope: $ => seq(
      choice('map', 'pipeline', 'consume'),
      optional($._dimensions),
      optional($._scope_ports),
      optional($._outer_memlets),
      optional(choice($._attributes, $._body)),
    ),
    _dimensions: $ => continued($, $.dimension),
    dimension: $ => seq(
      field('name', choice($._name, asName($, ['reads', 'writes']))),
      'in',
      field('range', choice($._expression, alias($._range, $.slice))),
    ),
    _range: $ => seq(
      field('start', $._expression),
      ':',
      field('stop', $._expression),
      optional(seq(':', field('step', $._expression))),
    ),
    _scope_ports: $ => seq('with', $._ports),
    _outer_memlets: $ => choice($._reads, $._writes, seq($._reads, $._writes)),
    _reads: $ => seq('reads', field('reads', $.operands)),
    _writes: $ => seq('writes', field('writes', $.operands)),

    exit: $ => seq('exit', optional(field('name', $._name)), optional($._node_tail)),
    tasklet: $ => seq('tasklet', optional(field('language', $._name)), optional($._ports), $._code),
    library: $ => seq('library', field('class', choice($._name, $.string)), optional($._node_tail)),
    opaque_node: $ => seq('node', field('class', $.string), optional($._node_tail)),
    access: $ => seq('access', field('data', $._any_place), optional($._node_tail)),
    nested: $ => seq('nested', optional(field('name', $._name)), optional($._ports), optional($.mapping), $._body),
    invocation: $ => seq(
      'call',
      field('name', $._name),
      field('inputs', $.operands),
      optional($.mapping),
      optional($._attributes),
    ),
    mapping: $ => seq('with', '(', listed($.binding), ')'),

    _node_tail: $ => choice($._attributes, seq($._ports, optional($._attributes))),
    _ports: $ => choice(field('inputs', $.operands), seq(optional(field('inputs', $.operands)), $._outputs)),
    _outputs: $ => seq('->', field('outputs', $.operands)),
    operands: $ => seq('(', listed($.operand), ')'),
    operand: $ => choice(
      $._memlet,
      seq(field('name', $._name), '=', $._memlet),
      seq(field('name', $._name), ':', field('declared', $.descriptor), optional(seq('=', $._memlet))),
    ),
    descriptor: $ => $._descriptor,
    _memlet: $ => seq(field('value', $._expression), optional($._attributes)),

    // Expressions

    _expression: $ => choice($._primary, $.number, $.unary, $.binary, $.conditional, $.lambda),

    // A number is none, or `0..N` would be a member of `0.`.
    _primary: $ => choice(
      $._name,
      $.constant,
      $._text,
      $.concatenation,
      $.parenthesized,
      $.typed_complex,
      $.tuple,
      $.list,
      $.steps,
      $.member,
      $.subscript,
      $.pick,
      $.call,
    ),

    unary: $ => choice(
      prec(PREC.not, seq(field('operator', 'not'), field('operand', $._expression))),
      prec(PREC.sign, seq(field('operator', choice('-', '+', '~')), field('operand', $._expression))),
    ),

    binary: $ => choice(...[
      [prec.left, PREC.or, 'or'],
      [prec.left, PREC.and, 'and'],
      [prec.left, PREC.equality, choice('==', '!=', 'is', seq('is', 'not'))],
      [prec.left, PREC.order, choice('<', '<=', '>', '>=')],
      [prec.left, PREC.bitOr, '|'],
      [prec.left, PREC.bitXor, '^'],
      [prec.left, PREC.bitAnd, '&'],
      [prec.left, PREC.shift, choice('<<', '>>')],
      [prec.left, PREC.sum, choice('+', '-')],
      [prec.left, PREC.product, choice('*', '/', '//', '%', '@')],
      [prec.right, PREC.power, '**'],
    ].map(([grouping, level, operator]) =>
      grouping(level, seq(field('left', $._expression), field('operator', operator), field('right', $._expression))),
    )),

    conditional: $ => prec.right(PREC.conditional, seq(
      field('then', $._expression),
      'if',
      field('condition', $._expression),
      'else',
      field('otherwise', $._expression),
    )),

    lambda: $ => prec(PREC.lambda, seq(
      'lambda',
      listed(field('parameter', $._name)),
      ':',
      field('value', $._expression),
    )),

    parenthesized: $ => seq('(', $._expression, ')'),
    typed_complex: $ => seq(field('value', $.parenthesized), field('type', choice('c64', 'c128'))),
    tuple: $ => seq('(', optional(seq($._expression, ',', listed($._expression))), ')'),
    list: $ => seq('[', listed($._expression), ']'),
    steps: $ => seq('{', $._expression, '}'),

    member: $ => member($, $._primary),
    subscript: $ => subscript($, $._primary),
    pick: $ => pick($, $._primary),
    call: $ => call($, $._primary),

    _indices: $ => seq('[', $._index, repeat(seq(',', $._index)), optional(','), ']'),
    _index: $ => field('index', choice($._expression, $.slice)),
    slice: $ => seq(
      optional(field('start', $._expression)),
      ':',
      optional(field('stop', $._expression)),
      optional(seq(':', optional(field('step', $._expression)))),
    ),

    arguments: $ => seq('(', listed(choice($._expression, alias($.binding, $.keyword_argument))), ')'),

    // Tokens

    _name: $ => choice($.identifier, $.quoted_name),
    _any_name: $ => choice(reserved('none', $.identifier), $.quoted_name),
    identifier: _ => /[_\p{XID_Start}]\p{XID_Continue}*/,
    quoted_name: _ => QUOTED_NAME,
    suffix: _ => token.immediate(prec(1, seq('\'', choice(/\p{XID_Continue}+/, QUOTED_NAME)))),

    constant: _ => choice('True', 'False', 'None', '?'),

    // The letters at its end are a radix with its digits, a type, or a mistake.
    number: _ => /(\d[\d_]*(\.[\d_]*)?|\.\d[\d_]*)([eE][+-]\d)?[\dA-Za-z_]*/,

    _text: $ => choice($.string, $.raw_string),
    concatenation: $ => seq($.string, repeat1($.string)),
    // Only double quotes take the prefix, as `r'1` is a node of `r`.
    string: _ => token(choice(
      /r?"([^"\\\r\n]|\\[^\r\n])*"/,
      /'([^'\\\r\n]|\\[^\r\n])*'/,
      /r?"""("?"?([^"\\\r\n]|\\[^\r\n]))*"""/,
      /'''('?'?([^'\\\r\n]|\\[^\r\n]))*'''/,
    )),
    raw_string: $ => seq('"""', $.raw_text, '"""'),

    comment: _ => /#[^\r\n]*/,
  },
});
