//! What a dynamic language needs beside the table: the declared order, and the insides of structs and callbacks.

use sdfg_analysis::Signature;
use sdfg_ir::{CallbackValue, DType, Data, DataKind, Graph, Name};
use serde_json::{Value, json};

use super::Sizes;

pub(super) fn of(graph: &Graph, signature: &Signature, sizes: &mut Sizes) -> Value {
    let is_passed = |name: &Name| signature.arguments.iter().any(|argument| argument.name == *name);
    let named = graph.symbols.keys().chain(graph.constants.keys());
    let unused: Vec<_> = named.filter(|name| !is_passed(name)).map(Name::as_str).collect();
    let types = signature.arguments.iter().map(|argument| {
        let described = match graph.data.get(&argument.name) {
            Some(data) => element(data, sizes),
            None => dtype(&argument.dtype, sizes),
        };
        (argument.name.to_string(), described)
    });
    let positional = Value::from_iter(graph.argument_names.iter().map(Name::as_str));
    json!({"positional": positional, "unused": unused, "types": Value::from_iter(types)})
}

fn element(data: &Data, sizes: &mut Sizes) -> Value {
    match (&data.kind, &data.dtype) {
        (DataKind::Containers { element: Some(inner) }, _) => json!({"pointer": element(inner, sizes)}),
        (DataKind::Structure { .. }, DType::Pointer(target)) => dtype(target, sizes),
        _ => dtype(&data.dtype, sizes),
    }
}

fn dtype(described: &DType, sizes: &mut Sizes) -> Value {
    match described {
        DType::Prim(prim) => prim.name().into(),
        DType::Void | DType::Unknown(_) => Value::Null,
        DType::Opaque(name) => json!({"opaque": name.as_str()}),
        DType::Pointer(target) => json!({"pointer": dtype(target, sizes)}),
        DType::Vector(lane, lanes) => {
            json!({"vector": dtype(lane, sizes), "lanes": sizes.of(lanes).and_then(|it| it.as_constant())})
        }
        DType::Struct(definition) => {
            let fields = definition.fields.iter().map(|(name, field)| json!([name.as_str(), dtype(field, sizes)]));
            json!({"struct": Value::from_iter(fields)})
        }
        DType::Callback(callback) => {
            let [arguments, results] = [&callback.arguments, &callback.returns].map(|values| {
                Value::from_iter(values.iter().map(|value| callback_value(value, sizes)).filter(|it| !it.is_null()))
            });
            json!({"callback": arguments, "results": results})
        }
    }
}

fn callback_value(value: &CallbackValue, sizes: &mut Sizes) -> Value {
    match value {
        CallbackValue::Scalar(scalar) => dtype(scalar, sizes),
        CallbackValue::Data(data) if data.is_scalar() => element(data, sizes),
        CallbackValue::Data(data) => {
            let layout = sizes.layout(data, &[]).positions(&sizes.all);
            json!({"array": element(data, sizes), "layout": layout})
        }
    }
}
