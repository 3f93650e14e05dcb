; Of two patterns for one node, the later wins.

[(identifier) (quoted_name)] @variable
(number) @number
(constant) @constant.builtin
((constant) @boolean (#any-of? @boolean "True" "False"))
[(string) (raw_string)] @string
(suffix) @label
(comment) @comment

["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ";" ":" "."] @punctuation.delimiter
(steps ["{" "}"] @punctuation.special)

[
  "=" ":=" "+=" "-=" "*=" "/=" "//=" "%=" "**=" "<<=" ">>=" "&=" "|=" "^=" "min=" "max="
  "+" "-" "*" "/" "//" "%" "**" "@" "<<" ">>" "&" "|" "^" "~"
  "==" "!=" "<" "<=" ">" ">=" "->" "<-"
] @operator

["format" "dace"] @keyword.directive
["sdfg" "lambda"] @keyword.function
["structure" "type"] @keyword.type
["symbol" "const" "let" "transient" "stream" "view" "reference"] @keyword.modifier
["if" "elif" "else"] @keyword.conditional
["for" "while" "break" "continue" "map" "pipeline" "consume"] @keyword.repeat
["return" "stop"] @keyword.return
["and" "or" "not" "is" "in"] @keyword.operator
[
  "access" "bind" "block" "call" "code" "copy" "dataflow" "edge" "exit" "goto" "library" "nested" "node" "reads"
  "region" "set" "state" "tasklet" "with" "writes"
] @keyword

(member name: (_) @variable.member)
(member_declaration name: (_) @variable.member)
(parameter name: (_) @variable.parameter)
(operand name: (_) @variable.parameter)
(keyword_argument name: (_) @variable.parameter)
(lambda parameter: (_) @variable.parameter)

(graph name: (_) @function)
(nested name: (_) @function)
(invocation name: (_) @function.call)
(library class: [(identifier) (quoted_name)] @function.builtin)
(call function: [(identifier) (quoted_name)] @function.call)
(call function: (member name: (_) @function.method.call))

(structure name: (_) @type.definition)
(type_definition name: (_) @type.definition)
(type_parameter name: (_) @type.definition)
(type_parameters ["<" ">"] @punctuation.bracket)
(_ type: [(identifier) (quoted_name)] @type)
(_ type: (subscript base: [(identifier) (quoted_name)] @type))
(_ type: (call function: (identifier) @type))
(_ type: (subscript base: (call function: (identifier) @type)))
["c64" "c128"] @number
((identifier) @type.builtin
  (#any-of? @type.builtin
    "bool" "int8" "int16" "int32" "int64" "uint8" "uint16" "uint32" "uint64"
    "float16" "bfloat16" "float8_e4m3fn" "float8_e5m2" "float32" "float64" "complex64" "complex128" "void"))

(attribute "@" @attribute name: (_) @attribute)
(tasklet language: (_) @keyword.directive)

(_ label: (_) @label)
(goto_statement target: (_) @label)
(exit name: (_) @label)
