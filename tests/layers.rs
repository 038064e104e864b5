//! The shape of the code, as `docs/architecture.md` describes it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What one file refers to, its tests left out.
#[derive(Default)]
struct References {
    /// Such as `crate::store::Connection`.
    paths: Vec<String>,
    /// The paths in the arms of each `match` that ends with `_` or a bare name.
    before_a_catch_all: Vec<String>,
}

impl References {
    fn import(&mut self, prefix: &str, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(path) => self.import(&format!("{prefix}{}::", path.ident), &path.tree),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.import(prefix, item)),
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                self.paths.push(format!("{prefix}{ident}"));
            }
            syn::UseTree::Glob(_) => self.paths.push(prefix.into()),
        }
    }
}

impl Visit<'_> for References {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import("", &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>().join("::"));
        visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.ident != "tests" {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_expr_match(&mut self, found: &syn::ExprMatch) {
        let takes_anything = |arm: &syn::Arm| match &arm.pat {
            syn::Pat::Ident(name) => name.ident != "None",
            other => matches!(other, syn::Pat::Wild(_)),
        };
        if found.arms.last().is_some_and(takes_anything) {
            let mut patterns = Self::default();
            found.arms.iter().for_each(|arm| patterns.visit_pat(&arm.pat));
            self.before_a_catch_all.append(&mut patterns.paths);
        }
        visit::visit_expr_match(self, found);
    }
}

/// Of the module at this path, be it a file or a folder.
fn references(module: &Path) -> Vec<(String, References)> {
    if module.is_dir() {
        let children = fs::read_dir(module).unwrap().map(|child| child.unwrap().path());
        let is_code = |child: &PathBuf| child.is_dir() || child.extension().is_some_and(|ending| ending == "rs");
        return children.filter(is_code).flat_map(|child| references(&child)).collect();
    }
    let (file, mut found) = (module.with_extension("rs"), References::default());
    found.visit_file(&syn::parse_file(&fs::read_to_string(&file).unwrap()).unwrap());
    // `super` is written out, so that it is no way round the layers.
    let place = file.strip_prefix(source("")).unwrap().with_extension("");
    let in_its_crate = place.iter().map(|part| part.to_str().unwrap()).skip_while(|part| *part != "src").skip(1);
    let parents: Vec<&str> = in_its_crate.filter(|part| *part != "mod").collect();
    for path in found.paths.iter_mut().filter(|path| path.starts_with("super::")) {
        let kept = &parents[..parents.len() - path.matches("super::").count()];
        *path = [&["crate"], kept, &[&path.replace("super::", "")]].concat().join("::");
    }
    vec![(file.display().to_string(), found)]
}

fn assert_never_uses(module: &str, forbidden: &[&str]) {
    for (file, found) in references(&source(module)) {
        for path in &found.paths {
            let is_it = |prefix: &&str| format!("{path}::").starts_with(&format!("{prefix}::"));
            assert!(!forbidden.iter().any(is_it), "{file} may not use {path}");
        }
    }
}

#[test]
fn imports_point_down() {
    for folder in ["src/", "domain/src/"] {
        let (list, mut above) = (fs::read_to_string(source(folder).join("lib.rs")).unwrap(), Vec::new());
        for layer in list.split("\n\n").filter(|layer| !layer.contains("cfg(test)")) {
            let names = layer
                .lines()
                .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'));
            above.extend(names.clone().map(|name| format!("crate::{name}")));
            for name in names {
                let others = above.iter().map(String::as_str).filter(|path| *path != format!("crate::{name}"));
                assert_never_uses(&format!("{folder}{name}"), &others.collect::<Vec<_>>());
            }
        }
        assert!(above.len() > 8, "the layers of {folder} were not found");
    }
}

/// A file may use the module that it lies in, which also declares it. That is no circle.
#[test]
fn no_files_import_each_other_in_a_circle() {
    for folder in ["src", "domain/src"].map(source) {
        let module_of = |file: &str| {
            let place = Path::new(file).strip_prefix(&folder).unwrap().with_extension("");
            format!("crate::{}::", place.to_str().unwrap().trim_end_matches("/mod").replace('/', "::"))
        };
        let files: BTreeMap<String, References> =
            references(&folder).into_iter().map(|(file, found)| (module_of(&file), found)).collect();
        let imported_by = |module: &str, path: &str| {
            let start = if path.starts_with("crate::") { "" } else { module };
            let whole = format!("{start}{}::", path.trim_start_matches("self::"));
            let mut around = whole.rmatch_indices("::").map(|(end, _)| &whole[..end + 2]);
            around
                .find_map(|path| files.get_key_value(path))
                .map(|(other, _)| other)
                .filter(|other| !module.starts_with(*other))
        };
        let mut imports: BTreeMap<&String, BTreeSet<&String>> = files
            .iter()
            .map(|(module, found)| (module, found.paths.iter().filter_map(|path| imported_by(module, path)).collect()))
            .collect();
        assert!(imports.values().flatten().count() > 500, "the imports of {} were not found", folder.display());
        // A file that imports none of those left, or that none of them imports, is in no circle.
        let mut left = BTreeSet::new();
        while left.len() != imports.len() {
            left = imports.keys().copied().collect();
            let imported: BTreeSet<&String> = imports.values().flatten().copied().collect();
            imports.retain(|module, others| imported.contains(module) && !others.is_disjoint(&left));
        }
        assert!(left.is_empty(), "these import each other: {left:#?}");
    }
}

#[test]
fn the_core_knows_no_database_clock_network_or_web_framework() {
    let crates = ["sqlx", "actix_web", "tokio", "reqwest", "lettre", "getrandom", "std::net", "std::fs", "std::env"];
    let clocks = ["std::time::Instant", "std::time::SystemTime", "chrono::Local", "chrono::Utc::now", "Utc::now"];
    for module in ["domain/src", "src/import"] {
        assert_never_uses(module, &[&crates[..], &clocks].concat());
    }
}

#[test]
fn operations_know_no_http_and_only_the_store_knows_sql() {
    for module in ["register", "auth", "writer", "verify", "jobs"] {
        assert_never_uses(
            &format!("src/{module}"),
            &["actix_web", "sqlx", "crate::store::db::sql::sql", "crate::store::db::sql::Sql"],
        );
    }
}

#[test]
fn a_verdict_depends_on_nothing_that_can_change_without_a_version() {
    assert_never_uses("domain/src/rules", &["crate::limits", "iso_currency"]);
}

#[test]
fn no_kind_of_value_or_source_falls_through_a_match() {
    let kinds = ["Value::Money", "Value::Number", "Value::Text", "Value::Stock", "ValueType::", "SourceKind::"];
    for (file, found) in ["src", "domain/src"].into_iter().flat_map(|folder| references(&source(folder))) {
        let is_json = found.paths.iter().any(|path| path == "serde_json::Value");
        let kind = found.before_a_catch_all.iter().find(|path| kinds.iter().any(|kind| path.starts_with(kind)));
        assert!(is_json || kind.is_none(), "{file} matches on {kind:?}, and lets the other kinds fall through");
    }
}
