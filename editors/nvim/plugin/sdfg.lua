require("sdfg").load()
