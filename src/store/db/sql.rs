//! A statement with its values, in the form that both databases are given it.

use sqlx::AssertSqlSafe;

use domain::types::time::Time;

#[derive(Clone, Debug, PartialEq, Hash, serde::Serialize)]
#[serde(untagged)]
pub enum Param {
    Int(Option<i64>),
    Text(Option<String>),
    Bytes(Vec<u8>),
    /// This variant and the next each stand for a whole list: see `one_of`.
    Ints(Vec<i64>),
    Texts(Vec<String>),
    /// This pattern matches a text that holds a run of letters. Each string lists the choices for one letter.
    /// Like a list, the pattern brings its own SQL operator.
    Spelling(Vec<String>),
}

impl Param {
    pub fn int(&self) -> Option<i64> {
        if let Self::Int(number) = self { *number } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { text.as_deref() } else { None }
    }
}

/// Rows to insert into one table.
pub struct Insert {
    /// This names the table and its columns, as in `events (id, at)`.
    pub into: String,
    pub rows: Vec<Vec<Param>>,
    pub on_conflict: String,
}

impl Insert {
    pub fn new(table: &str, columns: &[&str], rows: Vec<Vec<Param>>) -> Self {
        Self { into: format!("{table} ({})", columns.join(", ")), rows, on_conflict: String::new() }
    }

    /// Makes an insert in which a row replaces any stored row with the same `id`. The first column must be `id`.
    pub fn replacing(table: &str, columns: &[&str], rows: Vec<Vec<Param>>) -> Self {
        let updates: Vec<String> = columns.iter().skip(1).map(|name| format!("{name} = excluded.{name}")).collect();
        Self {
            on_conflict: format!("ON CONFLICT (id) DO UPDATE SET {}", updates.join(", ")),
            ..Self::new(table, columns, rows)
        }
    }
}

/// A statement and its values, each marked by a `?`. What a user wrote goes in as a value, and never into the text.
#[derive(Clone, Debug, Default)]
pub struct Sql {
    pub text: String,
    pub params: Vec<Param>,
}

macro_rules! sql {
    ($text:expr $(, $param:expr)* $(,)?) => {
        $crate::store::db::sql::Sql { text: $text.into(), params: vec![$($param.into()),*] }
    };
}

macro_rules! params {
    ($($param:expr),* $(,)?) => { vec![$($crate::store::db::sql::Param::from($param)),*] };
}

pub(crate) use {params, sql};

impl Sql {
    pub fn then(mut self, more: Self) -> Self {
        self.text.push(' ');
        self.text.push_str(&more.text);
        self.params.extend(more.params);
        self
    }

    /// Adds a condition if there is a value for its one `?`.
    pub fn and(self, condition: &str, value: Option<impl Into<Param>>) -> Self {
        match value {
            Some(value) => self.then(sql!(format!("AND {condition}"), value)),
            None => self,
        }
    }
}

/// Makes the condition that `expression` is in `list`. The list brings its own operator, which differs by database.
pub fn one_of(expression: &str, list: Param) -> Sql {
    sql!(format!("{expression} ?"), list)
}

pub fn select(columns: &[&str]) -> Sql {
    sql!(format!("SELECT {}", columns.join(", ")))
}

pub fn texts<T: ToString>(items: impl IntoIterator<Item = T>) -> Param {
    Param::Texts(items.into_iter().map(|item| item.to_string()).collect())
}

pub fn ints(items: impl IntoIterator<Item = u64>) -> Param {
    Param::Ints(items.into_iter().map(clamped).collect())
}

/// Makes a pattern for `LIKE ? ESCAPE '!'` that finds `text` anywhere.
pub fn containing(text: &str) -> String {
    format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}

fn clamped(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

macro_rules! param_from {
    ($($type:ty => $variant:ident($convert:expr);)+) => {$(
        impl From<$type> for Param {
            fn from(value: $type) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$type>> for Param {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value.map($convert))
            }
        }
    )+};
}

param_from! {
    i64 => Int(|number| number);
    u64 => Int(clamped);
    usize => Int(|count| clamped(count as u64));
    bool => Int(i64::from);
    Time => Int(|time| time.0);
    String => Text(|text| text);
    &str => Text(str::to_owned);
}

pub(super) type Query<D> = sqlx::query::Query<'static, D, <D as sqlx::Database>::Arguments>;

/// Writes out each `?` as the database wants it.
pub(super) fn rendered(sql: &Sql, mut mark: impl FnMut(&mut String, usize, &Param)) -> AssertSqlSafe<String> {
    let mut text = String::with_capacity(sql.text.len() + 32);
    for (index, piece) in sql.text.split('?').enumerate() {
        text.push_str(piece);
        if let Some(param) = sql.params.get(index) {
            mark(&mut text, index + 1, param);
        }
    }
    AssertSqlSafe(text)
}
