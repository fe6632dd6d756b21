package learn

import (
	"regexp"
	"strings"
)

// politely is what may stand before an order.
const politely = `^((and|also|please|(can|could) you|und|bitte) )*`

// The cues decide whether a message is worth a model call, and overrule the
// model where it would learn too readily or not at all. They never teach by themselves.
var (
	fromNowOn   = words(`from now on|in (the )?future|going forward|next time|remember (that|to)|as a rule|künftig|zukünftig|in zukunft|ab (jetzt|sofort)|nächstes mal|merk dir`)
	always      = words(`always|never|every time|whenever|immer|nie|niemals|stets|grundsätzlich|generell|jedes mal`)
	thisTime    = words(`this (time|once)|(just|only) (for )?(this|here|today|now)|for (now|this one)|diesmal|dieses (eine )?mal|nur (hier|heute|jetzt|für diese[nsm]?)|ausnahmsweise`)
	thisOne     = words(`th(is|at) one|das hier|diese[ns]? (hier|eine)`)
	myself      = words(`i|i'm|i'd|me|my|personally|ich|mir|mich|mein|meine[nmr]?|persönlich`)
	outage      = words(`time[ds]?.?outs?|outages?|unreachable|offline|unavailable|(is|was) down|overloaded|ausfall|zeitüberschreitung|nicht erreichbar|überlastet`)
	aboutSkills = words(`skills?`)
	news        = words(`fyi|(^|\pL*[.!] )(please )?remember[,:]|for the record|note that|heads.up|here's how|this is how|we (have )?(decided|agreed)|zur info|übrigens|so (machen|geht|läuft)|wir haben|beschlossen|entschieden`)
	states      = words(`is|are|was|were|has|have|will|wants|prefers?|needs|uses|costs|pays|moved|changed|ist|sind|war|hat|haben|wird|werden|will|möchte|mag|bevorzug(e|t)|braucht|nutzt|kostet|zahlt|heißt`)
	asks        = words(`^(what|what's|when|where|who|which|how|was|wann|wo(her|hin|mit|zu)?|wer|welche[rsn]?|wie)`)
	wonders     = words(`^(do|does|are|is) (you|it|that|this) (always|ever|usually)|^(where|how) do you (always|even)|` +
		`^(bist|antwortest|machst|schreibst) du (immer|eigentlich|oft)|^(woher|wie) \pL+ du (eigentlich|bloß|nur)`)
	orders = words(`please|bitte|(can|could) you|kannst du|(i|we) need|brauchen?|(^|\pL*[.:,;] )(write|draft|make|create|give|tell|show|list|find|summari[sz]e|translate|explain|help|prepare|post|reply|answer|` +
		`announce|check|send|file|put|let|schreibe?|erstelle?|mache?|gib|zeige?|fasse?|übersetze?|erkläre?|hilf|formuliere?|entwirf|antworte|prüfe?|sage?|schicke?)`)
	requests = words(`please|bitte|(can|could) you|(kannst|könntest) du|(könnt|könntet) ihr|` +
		`^would you (always|never)|^(würdest du|würdet ihr) (mir |uns )?(immer|nie)`)
	orNot      = words(`(or|oder) (is|are|not|ist|nicht)`)
	agreed     = words(`\pL*, (ok|okay|alright|got it|ja|klar|verstanden)\?`)
	steps      = words(`then|afterwards|after that|finally|dann|danach|zuletzt|zum schluss|2[.)]|steps?|schritte?`)
	aboutMe    = words(`you|your|you're|du|dir|dich|dein(e[nmrs]?)?|skills?|bot`)
	complains  = words(`missing|lacks?|out.?of.?date|outdated|stale|broken|wrong|fails?|failing|keeps?|(don't|doesn't|can't|isn't|aren't|no|not) \pL+|fehl(t|en)|veraltet|kaputt|falsch|nicht|kein(e[nr]?)?|ständig`)
	prescribes = words(`should(n't)?|must(n't)?|needs?|ha(ve|s) to|don't|doesn't|no|not|without|instead|too|more|less|fewer|only|use|keep|put|avoid|stop|please|we|our|every|all|these|` +
		`m(u|ü)ss(t|en)?|soll(st|en|te|ten)?|gehör(t|en)|bitte|nicht|kein(e[nrs]?)?|ohne|statt|zu|mehr|weniger|nur|wir|uns|unser(e[nmrs]?)?|jede[nmrs]?|alle`)
	forbids  = words(`^((please|bitte) )?(don't|do not|stop|kein(e[nr]?)?)`)
	jokes    = words(`(ha)+h?|hehe|lol|kidding|scherz|😂|🤣|😄|😆|😁|😅|😜|🙃|😉`)
	remember = words(`remember (that|to)|merk dir`)
	// amends is an order to edit a text, and dictates one that puts a statement into it.
	amends     = words(politely + `(add|mention|include|remove|cut|delete|change|replace|swap|make|offer|ergänze?|erwähne?|füge?|streiche?|lösche?|ändere?|ersetze?|mache?|biete?)`)
	dictates   = words(politely + `((add|mention|say|write|tell \pL+) (also )?that|(schreibe?|ergänze?|erwähne?|füge?|sage?)( \pL+){0,4},? dass)`)
	eachOf     = words(`these|those|such|every|each|all|our|diesen|solche[nmrs]?|jede[nmrs]?|alle[nm]?|unser(e[nmrs]?)?`)
	ownHabit   = words(`i (always|never)|ich (\pL+ ){0,2}(immer|nie)`)
	ownMistake = words(`oops|ups|i meant|my (bad|mistake)|ich meinte|mein fehler`)
	praises    = words(`^(thanks|thank you|great|perfect|nice|good|danke|super|prima|perfekt|gut|top)`)
	generic    = words(`customers?|clients?|kunden?|kundinnen|alle|uns`)
	everywhere = words(`everywhere|anywhere|everything|anything|all (texts|writing|answers)|überall|alle[nm]? (texte|antworten)n?|allem`)
	these      = words(`these|those|such|this kind|here|diese[nmrs]?|solche[nmrs]?|hier`)
	pleasantry = words(`^((many |vielen )?(thanks|thank you|thx|danke?|dankeschön)( a lot| so much| schön| dir)?|ok(ay)?|great|perfect|cool|nice|super|prima|perfekt|top|hi|hello|hallo|yes|no|ja|nein|\PL)+$`)
)

// Worth reports whether a message may teach something. FollowsReply says that the bot has answered in its conversation.
func Worth(message string, followsReply bool) bool {
	message = strings.TrimSpace(message)
	question := strings.HasSuffix(message, "?")
	switch {
	case message == "" || len(message) < 60 && pleasantry(message):
		return false
	case fromNowOn(message) || news(message):
		return true
	case question && wonders(message):
		return false
	case question && asks(message):
		return followsReply && always(message)
	case followsReply, !question && (always(message) || forbids(message)):
		return true
	}
	return !question && !orders(message) && len(strings.Fields(message)) >= 3 && (states(message) || strings.Count(message, "\n") >= 2)
}

// mayBeTask reports whether a first message is long enough for its "always" to belong to what it asks for.
func mayBeTask(message string) bool {
	return orders(message) && !fromNowOn(message) && len(strings.Fields(message)) > 10
}

// onlyAsks reports whether a message is one question, with no statement before it.
func onlyAsks(message string) bool {
	return loneQuestion.MatchString(strings.TrimSpace(message)) && !news(message)
}

// inquires reports whether a sentence wants an answer. A request or an order may end in a question mark too.
func inquires(sentence string) bool {
	sentence = strings.TrimSpace(sentence)
	demands := requests(sentence) && !orNot(sentence) || orders(sentence) && agreed(sentence)
	return anyQuestion.MatchString(sentence) && !demands
}

// questionEnd allows for "?!" and an emoji.
const questionEnd = `\?[^\pL\d]*$`

var anyQuestion = regexp.MustCompile(questionEnd)

var loneQuestion = regexp.MustCompile(`^([^.!:;\n]|[.:]\S)*` + questionEnd)

func sentences(message string) []string { return sentence.FindAllString(message, -1) }

// The full stop after a single letter, as in "e.g." and "z. B.", ends no sentence.
var sentence = regexp.MustCompile(`(?m).*?(([!?][^\s\pL\d]*|([^\s.]{2}|\d)\.+)\s|$)`)
