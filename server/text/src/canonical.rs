use sdfg_ir::Program;
pub fn arrange(program: &mut Program) {
    crate::normalize(program)
}
