[(block) (members) (parameters) (operands) (mapping) (list) (raw_string)] @fold
