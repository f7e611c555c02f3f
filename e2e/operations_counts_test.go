package e2e

import (
	"fmt"
	"testing"

	"chief/accounts"
)

func TestMetricsCountEveryKindOfRunAndEverySurface(t *testing.T) {
	w := newCalendarWorld(t, accounts.Google)
	w.use(ana, "send_email", mailToBob, "Hello.")
	metrics := w.metrics()
	has(t, metrics, `chief_deliveries_total{surface="calendar",outcome="failed"} 0`, "chief_approvals_pending 1\n")
	for _, kind := range []string{"task", "relay", "calendar", "mailbox", "summary", "revoke"} {
		has(t, metrics, fmt.Sprintf(`chief_runs_total{kind=%q,outcome="failed"} 0`, kind))
	}
}

func TestAnOldMonthKeepsItsTotalAndNamesNobody(t *testing.T) {
	w := newCostWorld(t, nil)
	w.script(dear)
	w.dm(ana, "hi")
	w.travel("2027-09-01 09:00")
	w.prune()
	report := w.command(payer, "usage team 2027-01").Text
	has(t, report, "$2.10", "2027-01-05")
	lacks(t, report, "Ana", ana.ID)
}

func TestAMistypedAdminKeepsNoOtherFromHearingOfTheCap(t *testing.T) {
	w := newCostWorld(t, settings{"CHIEF_MONTHLY_CAP": "2.50", "CHIEF_ADMINS": "UNOBODY," + payer.ID})
	w.script(dear)
	w.write(ana, "", "", "hi")
	has(t, w.toPayer(w.news()), "80%")
}
