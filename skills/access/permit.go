package access

import (
	"errors"
	"slices"
)

// Role is an actor's standing. From Guest upwards, each role may do all that
// the one before it may. The zero Role may do nothing. The numbers are stored.
type Role int

// The roles.
const (
	// Machine is Azubi itself, as in the dream.
	Machine Role = iota + 1
	Guest
	Member
	Reviewer
	Admin
)

// Actor is someone who acts, and the place where they do it.
type Actor struct {
	ID       UserID   `json:"id"`
	Role     Role     `json:"role"`
	Audience Audience `json:"audience"`
	// Scope is where the things that the actor says here belong.
	Scope Scope `json:"scope"`
}

// Itself is Azubi at work in one scope, under one of its own ids.
func Itself(id UserID, scope Scope) Actor {
	return Actor{ID: id, Role: Machine, Audience: Within(scope), Scope: scope}
}

// Seeing returns the actor as one who also sees a scope, for a write whose result isn't shown here.
func (a Actor) Seeing(scope Scope) Actor {
	a.Audience.Scopes = append(slices.Clip(a.Audience.Scopes), scope)
	return a
}

// Action is something that needs permission. Questions store it.
type Action string

// The actions.
const (
	// Propose suggests a change, for a person to decide.
	Propose Action = "propose"
	// Vote rates a reply.
	Vote Action = "vote"
	// Observe writes a note that counts as unconfirmed.
	Observe Action = "observe"
	// Teach adds or removes a learning, a note or an example request.
	Teach Action = "teach"
	// Tend turns a rule's check off or on.
	Tend Action = "tend"
	// Draft writes a skill that only its owner can use.
	Draft Action = "draft"
	// Maintain rewrites, archives, restores, pins or hands over a live skill.
	Maintain Action = "maintain"
	// Restructure makes or approves any other change.
	Restructure Action = "restructure"
	// Govern changes a policy, or a skill that is locked or red, in any scope.
	Govern Action = "govern"
	// Consent answers for a thing as its owner, for instance to widen its scope.
	Consent Action = "consent"
	// Countersign lets someone else's red tool call run.
	Countersign Action = "countersign"
	// Administer looks after the installation.
	Administer Action = "administer"
)

// Target is the thing acted on.
type Target struct {
	Scope Scope  `json:"scope"`
	Owner UserID `json:"owner,omitempty"`
}

// ErrDenied matches every refusal by [Permit].
var ErrDenied = errors.New("permission denied")

type denial string

func (d denial) Error() string      { return string(d) }
func (denial) Is(target error) bool { return target == ErrDenied }

// Permit is the one place that decides who may do what. Its refusals are fit to show.
func Permit(actor Actor, action Action, target Target) error {
	if actor.ID == "" || actor.Role == 0 || !actor.Audience.Sees(target.Scope) {
		return denial("that can't be done from here")
	}
	owns := actor.ID == target.Owner
	owningMember := actor.Role == Member && owns
	switch action {
	case Propose:
		return nil
	case Vote:
		return denyUnless(actor.Role >= Guest, "only people can vote")
	case Observe:
		return denyUnless(actor.Role != Guest, "only members can teach me")
	case Teach:
		return denyUnless(actor.Role >= Member, "only members can teach me")
	case Tend:
		return denyUnless(actor.Role >= Reviewer || owningMember, "that needs the rule's author or a reviewer")
	case Draft:
		return denyUnless(actor.Role >= Reviewer || owningMember, "only a member can write a draft, and only their own")
	case Maintain, Restructure:
		ownersRight := action == Maintain && owns
		if target.Scope == Team && !ownersRight {
			return denyUnless(actor.Role >= Reviewer, "that needs a reviewer")
		}
		return denyUnless(actor.Role >= Member, "that needs a member")
	case Govern:
		return denyUnless(actor.Role >= Reviewer, "that needs a reviewer")
	case Consent:
		return denyUnless(actor.Role >= Guest && owns, "only the person who asked can decide that")
	case Countersign:
		return denyUnless(actor.Role >= Reviewer && !owns, "that needs a reviewer other than the person who asked")
	case Administer:
		return denyUnless(actor.Role >= Admin, "that needs an admin")
	}
	return denial("unknown action")
}

func denyUnless(granted bool, otherwise denial) error {
	if granted {
		return nil
	}
	return otherwise
}
