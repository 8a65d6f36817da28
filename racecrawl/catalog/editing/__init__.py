"""What editors do: their steps, their forms and their accounts."""
