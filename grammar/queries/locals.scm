[(source_file) (graph) (block) (scope) (for_range) (for_loop) (nested) (lambda)] @local.scope

(structure name: (_) @local.definition)
(type_definition name: (_) @local.definition)
(parameter name: (_) @local.definition)
(declaration name: (_) @local.definition)
(dimension name: (_) @local.definition)
(for_range name: (_) @local.definition)
(for_loop init: (clause name: (_) @local.definition))
(nested (operands (operand name: (_) @local.definition)))
(lambda parameter: (_) @local.definition)

[(identifier) (quoted_name)] @local.reference
