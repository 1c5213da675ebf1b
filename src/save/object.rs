//! Describes objects, their classes and accuracies.

use super::read_geometry::Table;
use super::write_geometry::Writer;
use super::{Fault, SaveResult, v2};
use crate::accuracy::Accuracy;
use crate::object::Object;
use crate::tag::{Class, KeyOrigin, TableKey};

impl v2::Object {
    pub(super) fn of(object: &Object, writer: &mut Writer) -> SaveResult<Self> {
        Ok(Self {
            instance: writer.instance(&object.instance)?,
            layers: object.layers(),
            collides_with: object.collides_with(),
            classes: object.classes().map(v2::Class::of).collect::<SaveResult<_>>()?,
        })
    }

    pub(super) fn build(&self, table: &Table) -> SaveResult<Object> {
        let mut object = table.instance(&self.instance)?;
        object.set_layers(self.layers);
        object.set_collides_with(self.collides_with);
        for class in &self.classes {
            if object.class(class.build().table).is_some() {
                return Err(Fault::new(format_args!("two classes are of table {}", class.table)));
            }
            object.set_class(class.build());
        }
        Ok(object)
    }
}

impl v2::LoneObject {
    pub(super) fn of(object: &Object) -> SaveResult<Self> {
        let mut writer = Writer::default();
        Ok(Self { object: v2::Object::of(object, &mut writer)?, geometries: writer.table })
    }

    pub(super) fn build(self) -> SaveResult<Object> {
        self.object.build(&Table::read(self.geometries)?)
    }
}

impl v2::Class {
    pub(super) fn of(class: Class) -> SaveResult<Self> {
        match class.table.0 {
            KeyOrigin::Chosen(table) => Ok(Self { table, index: class.index }),
            KeyOrigin::Automatic(_) => Err(Fault::new(
                "a class can be saved only if its table was made by `ResponseTable::with_key`",
            )),
        }
    }

    pub(super) fn build(&self) -> Class {
        Class { table: TableKey(KeyOrigin::Chosen(self.table)), index: self.index }
    }
}

impl v2::Accuracy {
    pub(super) fn of(accuracy: Accuracy) -> Self {
        Self { max_error: accuracy.max_error(), tolerance: accuracy.tolerance() }
    }

    pub(super) fn build(self) -> SaveResult<Accuracy> {
        Ok(Accuracy::DEFAULT.with_max_error(self.max_error)?.with_tolerance(self.tolerance)?)
    }
}
