# The register's four-state decision, as a team would write it for OPA.
package register

state(claim) := "disputed" if {
	claim.disputed
} else := "unowned" if {
	not data.people[claim.owner].active
} else := "overdue" if {
	time.now_ns() >= claim.last_checked_ns + claim.review_interval_ns
} else := "usable"

cited := [{"key": key, "state": state(data.claims[key])} | some key in input.claims]

usable := [claim | some claim in cited; claim.state == "usable"]

decision := {"allowed": count(usable) == count(input.claims), "claims": cited}
