//! A tool's schemas, made from its operation in the OpenAPI document.

use serde_json::{Map, Value, json};

/// Replaces each `$ref` with the schema that it points to, since many clients do not follow references.
pub fn inlined(schema: &Value, document: &Value) -> Value {
    match schema {
        Value::Array(items) => items.iter().map(|item| inlined(item, document)).collect(),
        Value::Object(fields) => {
            let target =
                fields.get("$ref").and_then(|reference| document.pointer(reference.as_str()?.strip_prefix('#')?));
            let mut merged = target.map_or(json!({}), |target| inlined(target, document));
            for (name, field) in fields.iter().filter(|(name, _)| *name != "$ref") {
                merged[name] = inlined(field, document);
            }
            merged
        }
        plain => plain.clone(),
    }
}

/// Builds a tool's input schema from the body's fields, the path and query parameters, and the idempotency key.
pub fn arguments(operation: &Value, document: &Value) -> Value {
    let body = operation.pointer("/requestBody/content/application~1json/schema");
    let mut schema = body.map_or(json!({"type": "object", "properties": {}, "additionalProperties": false}), |body| {
        inlined(body, document)
    });
    let mut required = schema["required"].as_array().cloned().unwrap_or_default();
    for parameter in operation["parameters"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|parameter| parameter["name"] != "as_of" && parameter["name"] != "traceparent")
    {
        let name = parameter["name"].as_str().unwrap_or("").to_lowercase().replace('-', "_");
        schema["properties"][&name] = inlined(&parameter["schema"], document);
        if let Some(description) = parameter.get("description") {
            schema["properties"][&name]["description"] = description.clone();
        }
        if parameter["required"] != true {
            list_choices_in_words(&mut schema["properties"][&name]);
        }
        required.extend((parameter["required"] == true).then(|| name.into()));
    }
    schema["required"] = required.into();
    // A model has no list of messages to hand over, and strict modes refuse an object that has no fixed shape.
    if let Some(fields) = schema["properties"].as_object_mut() {
        fields.retain(|name, _| !["messages", "records", "partial_context"].contains(&name.as_str()));
    }
    plain(&schema)
}

/// Builds a quote's input schema from the parts of a check's schema that a quote takes.
pub fn quote_arguments(check: &Value) -> Value {
    let mut claims = check["properties"]["claims"].clone();
    claims["description"] = "What is bought, and the discounts, surcharges, taxes and deposits that may apply.".into();
    let customer = &check["properties"]["action"]["properties"]["customer"];
    json!({"type": "object", "properties": {"claims": claims, "customer": customer}, "required": ["claims"]})
}

/// Moves a filter's choices into its description.
/// OpenAI's strict mode makes every field required, so a model must be able to leave a filter empty.
fn list_choices_in_words(filter: &mut Value) {
    *filter = plain(filter);
    if let Some(choices) = filter.as_object_mut().and_then(|fields| fields.remove("enum")) {
        filter["description"] =
            format!("Empty, or one of {choices}. {}", filter["description"].as_str().unwrap_or("")).into();
    }
}

/// Reduces a schema to what every model's SDK takes: one type for each field, and no unions or patterns.
fn plain(schema: &Value) -> Value {
    const KEPT: [&str; 6] = ["description", "enum", "required", "minimum", "maximum", "maxItems"];
    let is_null = |choice: &Value| choice == "null" || choice["type"] == "null";
    let choices = schema["oneOf"].as_array().or(schema["anyOf"].as_array()).into_iter().flatten();
    // Where a string is short for an object, the object is kept, since only it can say everything.
    let fullest = choices.filter(|choice| !is_null(choice)).min_by_key(|choice| choice["type"] != "object");
    let mut made = fullest.map_or(json!({}), plain);
    match &schema["type"] {
        Value::Array(types) => made["type"] = types.iter().find(|each| !is_null(each)).cloned().into(),
        Value::String(only) => made["type"] = only.as_str().into(),
        _ => {}
    }
    for (name, kept) in KEPT.iter().filter_map(|name| Some((name, schema.get(name)?))) {
        made[name] = kept.clone();
    }
    if let Some(items) = schema.get("items") {
        made["items"] = plain(items);
    }
    if let Some(fields) = schema["properties"].as_object() {
        // Strict modes refuse an object whose keys the caller chooses.
        // Such a field is left out of the schema, but is still accepted.
        made["properties"] = fields
            .iter()
            .filter(|(_, field)| !field["additionalProperties"].is_object())
            .map(|(name, field)| (name.clone(), plain(field)))
            .collect::<Map<_, _>>()
            .into();
    }
    made
}
