//! Turns tool arguments, as models and their clients write them, into what the operations take.

use serde_json::{Map, Value};

/// Drops an optional field that is null or empty, and reads `2.0` as an integer and a list in a string as that list.
/// An unknown field stays, and is refused by name.
pub fn tidy(fields: &mut Map<String, Value>, schema: &Map<String, Value>) {
    let is_required = |name: &str| {
        schema.get("required").and_then(Value::as_array).is_some_and(|all| all.iter().any(|each| each == name))
    };
    fields.retain(|name, value| {
        let Some(field) = schema.get("properties").and_then(|known| known.get(name)) else { return true };
        tidy_value(value, field);
        is_required(name) || !(value.is_null() || value == "")
    });
}

fn tidy_value(value: &mut Value, schema: &Value) {
    match (schema["type"].as_str(), &mut *value) {
        (Some("integer"), Value::Number(number)) => {
            if let Some(whole) = number.to_string().strip_suffix(".0").and_then(|digits| digits.parse::<i64>().ok()) {
                *value = whole.into();
            }
        }
        (Some("integer"), Value::String(digits)) => {
            if let Ok(whole) = digits.parse::<i64>() {
                *value = whole.into();
            }
        }
        (Some("array"), Value::Array(items)) => items.iter_mut().for_each(|item| tidy_value(item, &schema["items"])),
        (Some("array"), Value::String(text)) => {
            if let Ok(list @ Value::Array(_)) = serde_json::from_str(text) {
                *value = list;
                tidy_value(value, schema);
            }
        }
        (Some("object"), Value::Object(fields)) => {
            schema.as_object().into_iter().for_each(|schema| tidy(fields, schema))
        }
        // The value stays a string, which is later read as the action that it holds, or else as a description.
        (Some("object"), Value::String(text)) => {
            if let Ok(mut object @ Value::Object(_)) = serde_json::from_str(text)
                && object.get("message").is_some()
            {
                tidy_value(&mut object, schema);
                *value = object.to_string().into();
            }
        }
        _ => {}
    }
}
