-- No table changes. A claim's record may now say when it applies, and an earlier release would pass over that.
-- This version number makes such a release refuse the database.
SELECT 1;
