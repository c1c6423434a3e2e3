//! Holds every exchange against GitHub's published descriptions, where `GITHUB_SPECS` names their folder.
//!
//! `.ci/run` downloads them and sets it. A request must be valid in full. A reply may leave fields out,
//! but each field that it has must be one that GitHub has, of the same type.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};

use apollo_compiler::validation::Valid;
use apollo_compiler::{ExecutableDocument, Schema};
use jsonschema::Validator;
use serde_json::{Value, json};

use super::Request;

struct Specs {
    rest: Value,
    graphql: Valid<Schema>,
    validators: Mutex<HashMap<String, Arc<Validator>>>,
}

static SPECS: LazyLock<Option<Specs>> = LazyLock::new(|| {
    let read = |name| std::fs::read_to_string(folder()?.join(name)).map(Some).expect(name);
    let schema =
        Schema::parse(read("graphql-schema/schema.graphql")?, "schema").unwrap_or_else(|errors| errors.partial);
    Some(Specs {
        rest: serde_json::from_str(&read("openapi/generated/api.github.com.json")?).unwrap(),
        graphql: Valid::assume_valid(schema),
        validators: Mutex::default(),
    })
});

pub fn folder() -> Option<PathBuf> {
    std::env::var_os("GITHUB_SPECS").map(PathBuf::from)
}

/// What is wrong with an exchange.
pub fn check(route: &str, request: &Request, status: u16, reply: &Value) -> Vec<String> {
    let Some(specs) = &*SPECS else { return Vec::new() };
    let faults = if route == "graphql" {
        let parsed =
            ExecutableDocument::parse_and_validate(&specs.graphql, super::text(&request.body["query"]), "query");
        parsed.err().map(|invalid| invalid.errors.to_string()).into_iter().collect()
    } else {
        specs.check_rest(route, request, status, reply)
    };
    faults.iter().map(|fault| format!("{} {route}: {fault}", request.method)).collect()
}

impl Specs {
    fn check_rest(&self, route: &str, request: &Request, status: u16, reply: &Value) -> Vec<String> {
        let method = request.method.to_lowercase();
        let described = self.rest["paths"].as_object().unwrap().iter().filter_map(|(template, operations)| {
            let operation = operations.get(&method)?;
            Some((self.fit(template.strip_prefix("/repos/{owner}/{repo}/")?, operation, route)?, template, operation))
        });
        let Some((_, template, operation)) = described.max_by_key(|(literals, ..)| *literals) else {
            return vec!["GitHub describes no such operation".into()];
        };
        let unknown = request.query.keys().filter(|name| self.parameter(operation, name).is_none());
        let mut faults: Vec<_> = unknown.map(|name| format!("unknown parameter {name}")).collect();
        let response = self.resolve(&operation["responses"][status.to_string()]);
        for (side, holder, value) in [("request", &operation["requestBody"], &request.body), ("reply", response, reply)]
        {
            let schema = &holder["content"]["application/json"]["schema"];
            if schema.is_null() {
                faults.extend((!value.is_null()).then(|| format!("GitHub describes no such {side} (status {status})")));
                continue;
            }
            let build = || Arc::new(jsonschema::draft4::new(&self.json_schema(schema, side == "reply", true)).unwrap());
            let validator = Arc::clone(
                self.validators
                    .lock()
                    .unwrap()
                    .entry(format!("{method} {template} {side} {status}"))
                    .or_insert_with(build),
            );
            faults.extend(
                validator.iter_errors(value).map(|error| format!("{side}: {error} at {}", error.instance_path())),
            );
        }
        faults
    }

    /// How many literal parts of `template` match `route`, if all do.
    fn fit(&self, template: &str, operation: &Value, route: &str) -> Option<usize> {
        let expected: Vec<_> = template.split('/').collect();
        let last = expected[expected.len() - 1].trim_matches(['{', '}']);
        let takes_slashes =
            self.parameter(operation, last).is_some_and(|parameter| parameter["x-multi-segment"] == true);
        let actual: Vec<_> = route.splitn(if takes_slashes { expected.len() } else { usize::MAX }, '/').collect();
        let fits = expected.len() == actual.len()
            && expected.iter().zip(&actual).all(|(expected, actual)| expected.starts_with('{') || expected == actual);
        fits.then(|| expected.iter().filter(|part| !part.starts_with('{')).count())
    }

    fn parameter<'a>(&'a self, operation: &'a Value, name: &str) -> Option<&'a Value> {
        operation["parameters"]
            .as_array()?
            .iter()
            .map(|parameter| self.resolve(parameter))
            .find(|parameter| parameter["name"] == name)
    }

    fn resolve<'a>(&'a self, value: &'a Value) -> &'a Value {
        value["$ref"].as_str().map_or(value, |pointer| self.resolve(self.rest.pointer(&pointer[1..]).unwrap()))
    }

    /// OpenAPI 3.0 as plain JSON Schema, with objects closed so that an invented field is a fault.
    fn json_schema(&self, schema: &Value, is_reply: bool, closed: bool) -> Value {
        let schema = self.resolve(schema);
        let mut converted = json!({});
        for (keyword, value) in schema.as_object().unwrap() {
            match keyword.as_str() {
                "properties" => {
                    let properties = value.as_object().unwrap().iter();
                    converted[keyword] = properties
                        .map(|(name, property)| (name.clone(), self.json_schema(property, is_reply, true)))
                        .collect();
                    converted["additionalProperties"] = (!closed).into();
                }
                "items" => converted[keyword] = self.json_schema(value, is_reply, true),
                "oneOf" | "anyOf" | "allOf" => {
                    let are_whole = schema["properties"].is_null() && keyword != "allOf";
                    let variants =
                        value.as_array().unwrap().iter().map(|variant| self.json_schema(variant, is_reply, are_whole));
                    converted[if keyword == "allOf" { "allOf" } else { "anyOf" }] = variants.collect();
                }
                "required" if !is_reply => converted[keyword] = value.clone(),
                "type" | "enum" | "maxItems" | "maxLength" | "minimum" => converted[keyword] = value.clone(),
                _ => {}
            }
        }
        if schema["nullable"] == true { json!({ "anyOf": [{ "type": "null" }, converted] }) } else { converted }
    }
}
